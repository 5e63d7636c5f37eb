# Ctrl-G replaces the question on the line with a command, for you to review. Nothing runs until you press Enter.
_ultragit_suggest() {
  local suggestion
  [[ $READLINE_LINE == *[![:space:]]* ]] || return 0
  suggestion=$(command ultragit suggest --print --format pretty -- "$READLINE_LINE" </dev/null) || return 0
  READLINE_LINE=$suggestion
  READLINE_POINT=${#suggestion}
}

if [[ $- == *i* ]]; then
  bind -m emacs -x '"\C-g": _ultragit_suggest'
  bind -m vi-insert -x '"\C-g": _ultragit_suggest'
fi
