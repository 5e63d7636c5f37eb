#compdef ultragit git-ultragit
# Completion of ultragit for zsh. Load it with: eval "$(ultragit completion zsh)"

# The argument holds any words that come before ours.
_ultragit_after() {
  local reply line="${(j: :)${(@)words[1,CURRENT-1]}} $QIPREFIX$IPREFIX$PREFIX"
  local -a fields open open_shown plain plain_shown described described_shown
  for reply in ${(f)"$(command ultragit __complete zsh -- "$1 $line" 2>/dev/null)"}; do
    fields=("${(@ps:\t:)reply}")
    case $fields[1] in
      open) open+=("$fields[2]") open_shown+=("$fields[3]") ;;
      plain) plain+=("$fields[2]") plain_shown+=("$fields[3]") ;;
      described) described+=("$fields[2]") described_shown+=("$fields[3]") ;;
    esac
  done
  # Each reply is what to add, so all that was typed is set aside.
  compset -P '*'
  compadd -S '' -d open_shown -a open
  compadd -d plain_shown -a plain
  compadd -l -d described_shown -a described
  (( compstate[nmatches] ))
}

_ultragit() { _ultragit_after '' }

# Zsh's completion of git calls this for `git ultragit`.
_git-ultragit() {
  _ultragit_after "${opt_args[-C]:+git -C $opt_args[-C]}"
}

# As a file in fpath, this is the body of one of those two functions on its first call.
if [[ $funcstack[1] == _(git-|)ultragit ]]; then
  $funcstack[1]
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _ultragit ultragit git-ultragit
fi
