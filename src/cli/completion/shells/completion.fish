# Completion of ultragit for fish. Load it with: ultragit completion fish | source

function __ultragit_complete
    command ultragit __complete fish -- (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
end

complete --command ultragit --no-files --keep-order --arguments '(__ultragit_complete)'
complete --command git --condition '__fish_seen_subcommand_from ultragit' --no-files --arguments '(__ultragit_complete)'
complete --command git-ultragit --wraps ultragit
