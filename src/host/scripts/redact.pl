# Copies its input without the secrets, which are the lines of the file that it is given.
# A partial line passes at once, but for an ending that could be the start of a secret.
open(my $file, '<', $ARGV[0]) or exit 1;
unlink $ARGV[0];
chomp(my @secrets = sort { length($b) <=> length($a) } <$file>);
my $any = join '|', map { quotemeta } @secrets;
my $pending = '';
$| = 1;

while (sysread STDIN, $pending, 65536, length $pending) {
  my $clear = length($pending) - unfinished();
  # A whole secret may end in the start of another, and must not be cut there.
  pos($pending) = $clear > length($secrets[0]) ? $clear - length($secrets[0]) : 0;
  while ($pending =~ /$any/g) {
    $clear = $-[0] if $-[0] < $clear && $+[0] > $clear;
  }
  emit(substr $pending, 0, $clear, '');
}
emit($pending);

sub emit {
  print $_[0] =~ s/$any/[secret]/gr;
}

# The length of the longest ending that is the start of a secret, and not all of it.
sub unfinished {
  my $longest = length($secrets[0]) < length($pending) ? length($secrets[0]) : length($pending);
  for my $size (reverse 1 .. $longest) {
    my $ending = substr $pending, -$size;
    return $size if grep { length($_) > $size && rindex($_, $ending, 0) == 0 } @secrets;
  }
  return 0;
}
