#!/usr/bin/env bash
# Gives the verdict on the branch, with annotations. pace itself puts the report in the job's summary.
set -euo pipefail

# A label accepts the commits that its giver saw, so a later push needs it given again. A bot's label accepts nothing.
label=$(jq --raw-output --arg name "$INPUT_LABEL" '
  if any(.pull_request.labels[]?; .name | ascii_downcase == ($name | ascii_downcase)) | not then "absent"
  elif .action == "synchronize" then "stale"
  elif .action == "labeled" and .sender.type == "Bot" then "absent"
  else "given" end' "$GITHUB_EVENT_PATH" | tr -d '\r')

arguments=(--since "$INPUT_BASE" --run --format github)
[ "$label" != given ] || arguments+=(--tests-changed "The pull request has the label $INPUT_LABEL")
verdict=0
pace check-complete "${arguments[@]}" || verdict=$?
if [ $verdict = 1 ] && [ "$label" = stale ]; then
  echo "::notice::The label $INPUT_LABEL is older than this push. To accept changed tests, take it off and add it again."
fi
exit $verdict
