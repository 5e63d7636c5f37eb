# Written by `ultragit init`. Every hook runs this with its own name first. It notes down what git did, and starts
# ultragit only when there is work for it. A rebase comes here twice a commit, so the usual paths start no process.
set +eu
binary=@BINARY@
hook=$1
shift
[ "$ULTRAGIT_HOOKS" = 0 ] && exit 0

dir=${GIT_DIR:-.git}
[ -d "$dir" ] || dir=$(git rev-parse --git-dir) || exit 0
common=$dir
if [ -f "$dir/commondir" ]; then
  read -r common <"$dir/commondir"
  case $common in /* | ?:*) ;; *) common=$dir/$common ;; esac
fi
sources=$dir/ultragit-sources

start() {
  [ -x "$binary" ] || binary=$(command -v ultragit) || {
    echo "ultragit: the binary is gone, so the notes must wait; install it again and run \`ultragit init\`" >&2
    exit 0
  }
  "$binary" hook -- "$hook" "$@" >&2
  exit 0
}

has_notes() {
  [ -f "$common/refs/notes/ultragit" ] || [ -n "$(git for-each-ref --count=1 refs/notes/ultragit refs/ultragit)" ]
}

is_rebasing() {
  [ -d "$dir/rebase-merge" ] || [ -d "$dir/rebase-apply" ]
}

is_pulling() {
  case $GIT_REFLOG_ACTION in pull*) ;; *) false ;; esac
}

# In any worktree, since a stash or a patch can bring the code here.
has_pending() {
  for file in "$common"/ultragit-pending/*.json "$common"/ultragit-spare/*.json; do [ -f "$file" ] && return 0; done
  return 1
}

# Sets $id to what a ref such as HEAD holds, or to nothing. A second argument is the git directory of another worktree.
look_up() {
  id=
  [ -f "${2:-$dir}/$1" ] && read -r id <"${2:-$dir}/$1"
  case $id in ref:*) ;; *) [ -d "$common/reftable" ] || return 0 ;; esac
  id=$(git --git-dir="${2:-$dir}" rev-parse --quiet --verify "$1")
}

# A reset moves ORIG_HEAD, and a commit in any worktree may take the place of those that it undid.
may_follow_reset() {
  for each in "$common" "$common"/worktrees/*; do
    [ -d "$each" ] || continue
    seen=
    [ -f "$each/ultragit-orig-head" ] && read -r seen <"$each/ultragit-orig-head"
    look_up ORIG_HEAD "$each"
    if [ "$id" != "$seen" ] || [ "$each/ORIG_HEAD" -nt "$each/ultragit-orig-head" ]; then return 0; fi
  done
  return 1
}

# Writes down a rewrite of some kind, whose lines a command prints.
journal() {
  kind=$1
  shift
  entry=$$
  # The steps of a rebase share a file. What it reports at its end makes most of them needless.
  [ "$kind" != rebase ] && [ "$kind" != squash ] && is_rebasing && kind=step entry=steps-$PPID
  [ -d "$common/ultragit-rewrites" ] || mkdir -p "$common/ultragit-rewrites"
  { echo "$kind"; "$@"; echo end; } >>"$common/ultragit-rewrites/$entry"
}

print_sources() {
  look_up HEAD
  while read -r source; do echo "$source $id"; done
}

print_pick() {
  source=$id
  look_up HEAD
  echo "$source $id"
}

print_input() {
  while read -r line; do echo "$line"; done
}

print_rebase() {
  print_input
  for state in "$dir/rebase-merge" "$dir/rebase-apply"; do
    [ -f "$state/onto" ] && sed 's/^/onto /' "$state/onto"
    [ -f "$state/done" ] && sed 's/^/done /' "$state/done"
  done
}

# Lefthook writes its hooks anew from time to time.
were_hooks_replaced() {
  for name in @HOOKS@; do
    [ "$common/hooks/$name" -nt "$common/ultragit-hooks/run" ] && return 0
  done
  return 1
}

case $hook in
prepare-commit-msg)
  # After a conflict, git has forgotten where a commit came from by the time that it is made.
  heading=
  [ -f "$dir/SQUASH_MSG" ] && read -r heading <"$dir/SQUASH_MSG"
  look_up CHERRY_PICK_HEAD
  if [ "$heading" = "Squashed commit of the following:" ]; then
    { echo squash; sed -n 's/^commit \([0-9a-f]*\).*/\1/p' "$dir/SQUASH_MSG"; } >"$sources"
  elif [ -n "$id" ] && { ! is_rebasing || [ -f "$dir/rebase-merge/stopped-sha" ]; } && has_notes; then
    printf 'pick\n%s\n' "$id" >"$sources"
  elif [ -s "$sources" ]; then
    : >"$sources"
  fi
  ;;
post-commit)
  kind=
  if [ -s "$sources" ]; then
    { read -r kind; journal "$kind" print_sources; } <"$sources"
    : >"$sources"
  elif is_rebasing; then
    look_up CHERRY_PICK_HEAD
    [ -n "$id" ] && journal pick print_pick
  fi
  is_rebasing && exit 0
  if [ -n "$kind" ] || has_pending || were_hooks_replaced; then start; fi
  may_follow_reset && has_notes && start
  ;;
post-rewrite)
  if [ "$1" = rebase ]; then
    journal rebase print_rebase
    start
  elif is_rebasing; then
    journal amend print_input
  elif has_notes; then
    journal amend print_input
    start
  fi
  ;;
post-checkout)
  # A rebase begins with this, and it is the only hook if the other side already has all of our commits.
  if is_pulling; then start "$1"; fi
  is_rebasing && has_notes && ! git merge-base --is-ancestor "$2" "$1" && start "$1"
  # It may have discarded the edit that a pending note is about.
  if ! is_rebasing && has_pending; then hook=settle && start; fi
  ;;
post-merge)
  if [ "$1" != 1 ] && { is_pulling || has_notes; }; then start ORIG_HEAD; fi
  ;;
pre-push)
  has_notes && start "$1"
  ;;
esac
exit 0
