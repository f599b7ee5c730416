# Brings the pulse's records up to date with /proc, and ends each launch that has lost its pane or has a note.
# A record is: 1 replica launch grace mark loop birth runs state value [ending deadline]

BEGIN {
  getline boot <"/proc/sys/kernel/random/boot_id"
  getline <"/proc/uptime"
  now = $1
}

# `known` is from the last survey, `found` from a file that is taken over, and `pane` from tmux.
($1 == "known" || $1 == "found") && $2 == 1 && index($8, boot ":") == 1 && !($4 in loop) {
  remember()
  birth[$4] = $8
  state[$4] = $9 " " $10 " " $11
  if ($12 == "ending") deadline[$4] = $13
  recent[$4] = $1 == "known"
}

$1 == "pane" && $2 == 1 && !($4 in loop) {
  remember()
  state[$4] = "0 starting 0"
}

$1 == "note" {
  if (split($2, part, ".") > 2) grace[part[2]] = part[3]
  noted[part[2]] = 1
}

/^\/proc\// {
  split($0, part, "/")
  pid = part[3]
  title = $2
  sub(/.*\) /, "")
  if (NF < 20 || $1 == "Z") next
  name[pid] = title
  parent[pid] = $2
  child[$2] = pid
  session[pid] = $4
  born[pid] = boot ":" $20
}

END {
  # A listing without a single process has failed, and proves nothing.
  if (pid == "") exit 1
  for (id in loop) {
    pid = loop[id]
    if (!(id in birth) && (pid in born) && parent[pid] == server) birth[id] = born[pid]
    if (!(id in birth)) continue
    alive[id] = (pid in born) && born[pid] == birth[id]
    if (alive[id]) observe(id, pid)
    if (!alive[id] || (id in noted) || (id in deadline)) doomed[id] = ++dooms
  }
  if (dooms) find_members()
  for (id in birth) {
    if (!(id in doomed)) print head[id], birth[id], state[id]
    else if (end_launch(id)) print head[id], birth[id], state[id], "ending", deadline[id]
  }
  if (dooms) close("sh")
}

function remember() {
  head[$4] = $2 " " $3 " " $4 " " $5 " " $6 " " $7
  grace[$4] = $5
  loop[$4] = $7
  # gawk 5.2 crashes when a function is given an element that was never set.
  members[$4] = ""
}

function observe(id, pid,    field) {
  split(name[pid], field, /[(:)]/)
  if (field[2] == "x") state[id] = field[3] " exited " field[4]
  if (field[2] == "r" && (pid in child)) state[id] = field[3] " running " child[pid]
}

# A launch's processes carry its marker, or share its loop's session. That session's id is proof while the
# loop lives or has only just died, or while a marked process is in it. Later it could be a stranger's.
function find_members(    command, line, part, count, pid, id, marked, owner) {
  for (id in doomed) if (alive[id] || (recent[id] && !(loop[id] in born))) owner[loop[id]] = id
  command = "printf '%s\\n' /proc/[0-9]*/environ | xargs grep -asHz ^RECONCILE_LAUNCH= | tr '\\0' '\\n'"
  while ((command | getline line) > 0) {
    count = split(line, part, "/")
    pid = part[3]
    id = part[count - 1]
    if (!(id in doomed) || !(pid in born)) continue
    marked[pid] = id
    if (session[pid] == loop[id]) owner[loop[id]] = id
  }
  for (pid in born) {
    id = (pid in marked) ? marked[pid] : (session[pid] in owner) ? owner[session[pid]] : ""
    if (id != "" && !(alive[id] && pid == loop[id])) members[id] = members[id] " " pid
  }
}

# True while anything is left of it. The loop goes last, because its death hangs up on the worker.
function end_launch(id) {
  if (!(id in deadline)) {
    deadline[id] = sprintf("%.2f", now + grace[id])
    send("TERM", members[id])
    send("CONT", members[id])
  } else if (now + 0 >= deadline[id] + 0) send("KILL", members[id])
  if (members[id] == "" && alive[id]) send("KILL", loop[id])
  return members[id] != "" || alive[id]
}

function send(signal, pids) {
  if (pids != "") print "kill -s " signal " " pids | "sh"
}
