#!/bin/sh
# The plugin carries no program. Without one every hook fails open, so tell the person how to get it.
command -v pace >/dev/null 2>&1 && exit 0

# The plugin is a copy of the whole source tree. Its path is quoted for the shell, then for JSON.
source=$(printf '%s' "${CLAUDE_PLUGIN_ROOT%/}/pace-cli" | tr -d '[:cntrl:]' | sed -e "s/'/'\\\\''/g" -e 's/[\\"]/\\&/g')
printf '{"systemMessage":"%s"}\n' \
    "The pace program is not on PATH, so its plugin enforces nothing. Install it: cargo install --locked --path '$source'"
