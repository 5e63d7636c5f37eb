# Ctrl-G replaces the question on the line with a command, for you to review. Nothing runs until you press Enter.
function __ultragit_suggest
    set --local question (commandline | string collect)
    string match --quiet --regex '\S' -- "$question"; or return
    # Progress and warnings go below the question. The prompt is then drawn again, upwards from the cursor.
    echo >&2
    set --local suggestion (command ultragit suggest --print --format pretty -- "$question" </dev/null | string collect)
    string repeat --no-newline --count (math (fish_prompt | count) - 1) \n >&2
    test -n "$suggestion"; and commandline --replace -- "$suggestion"
    commandline --function repaint
end

bind \cg __ultragit_suggest
bind --mode insert \cg __ultragit_suggest
