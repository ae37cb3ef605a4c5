name: pace
description: Runs a branch's checks with the tests as they stood, and reports what a reviewer must look at
branding: { icon: check-circle, color: green }

inputs:
  base:
    description: What the branch is compared with. Check out with `fetch-depth` 0, so that it is there.
    default: origin/${{ github.base_ref || github.event.repository.default_branch }}
  directory:
    description: The project's folder, where that is not the top of the repository.
    default: .
  label:
    description: The label with which a reviewer accepts that old tests now fail.
    default: tests-changed
  sha256:
    description: The checksum of the archive for this runner, in place of the one that the release lists.
    default: ""
  releases:
    description: A mirror of pace's releases.
    default: ""

runs:
  using: composite
  steps:
    - name: Download pace
      id: download
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/download.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        PACE_RELEASES: ${{ inputs.releases }}
        PACE_SHA256: ${{ inputs.sha256 }}

    - name: Look for an earlier build
      id: cache
      if: steps.download.outputs.build-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/pace
        key: ${{ steps.download.outputs.build-key }}

    - name: Build pace
      if: steps.download.outputs.build-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/build.sh"

    # Saved at once, since a cache is otherwise kept only when the verdict is good.
    - name: Keep the build
      if: steps.download.outputs.build-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/pace
        key: ${{ steps.download.outputs.build-key }}

    - name: Judge the branch
      shell: bash
      working-directory: ${{ inputs.directory }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/judge.sh"
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_LABEL: ${{ inputs.label }}
