/** Shell scripts and other texts are kept in files of their own, and bundled as strings. */
declare module "*?raw" {
  const text: string;
  export default text;
}
