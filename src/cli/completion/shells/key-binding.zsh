# Ctrl-G replaces the question on the line with a command, for you to review. Nothing runs until you press Enter.
ultragit-suggest() {
  local suggestion
  [[ $BUFFER == *[^[:space:]]* ]] || return 0
  # Progress and warnings go below the question, and a new prompt follows them.
  zle -I
  suggestion=$(command ultragit suggest --print --format pretty -- "$BUFFER" </dev/null) || return 0
  BUFFER=$suggestion
  CURSOR=$#BUFFER
}

zle -N ultragit-suggest
bindkey -M emacs '^G' ultragit-suggest
bindkey -M viins '^G' ultragit-suggest
