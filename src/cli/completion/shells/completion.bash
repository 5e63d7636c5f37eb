# Completion of ultragit for bash. Load it with: eval "$(ultragit completion bash)"

_ultragit() {
  local replacement label
  COMPREPLY=()
  while IFS=$'\t' read -r replacement label; do
    # 63 is the question mark: Readline is about to list the matches, not to insert one.
    if [[ $COMP_TYPE == 63 ]]; then COMPREPLY+=("$label"); else COMPREPLY+=("$replacement"); fi
  done < <(command ultragit __complete bash --breaks="$COMP_WORDBREAKS" -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}

# Git's own completion calls this for `git ultragit`.
_git_ultragit() { _ultragit; }

complete -o nospace -F _ultragit ultragit git-ultragit
