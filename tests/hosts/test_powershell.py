"""pace's reading of PowerShell, and the commands that it installs, against the real `pwsh`."""

import json
import shutil
from functools import partial

import pytest

from agent import from_conda

FILES = {"src/a.rs": "a\n", "src/b.rs": "b\n", "build/old.log": "", ".gitignore": "build/\n"}
# Each is run, and whether it changed the project is then compared with pace's answer.
COMMANDS = r"""
Set-Content src\a.rs x
set-content -LiteralPath 'src/a.rs' -Val x -Enc utf8 -NoNewline
$p = 'src\a.rs'; Set-Content $p x
$d = 'src'; $n = 'a'; Set-Content "$d\$n.rs" x
$p = Join-Path $PWD 'src' 'new.rs'; 'x' | Out-File -FilePath:$p
$o = @{ Path = 'src/a.rs'; Value = 'x' }; Add-Content @o
$o = @{ To = 'src/a.rs' }; 'x' > $o.To
Set-Content ('src/' + 'a.rs') x
Set-Content ("src/{0}.rs" -f 'a') x
(Get-Content src\a.rs) -replace 'a', 'b' | Set-Content src\a.rs
try { Set-Content src\a.rs x } catch [System.IO.IOException] { throw } finally { }
if (Test-Path src\a.rs) { Remove-Item src\a.rs } else { 'none' }
if ($false) { } elseif ($true) { ri src\b.rs }
foreach ($f in 'a', 'b') { Clear-Content "src/$f.rs" }
for ($i = 0; $i -lt 2; $i++) { New-Item "src/n$i.rs" }
do { 'x' >> src\a.rs } until ($true)
switch ('k') { 'k' { del src\a.rs } default { } }
1..2 | ForEach-Object { ni -Path src -Name "m$_.rs" -ItemType File }
Get-ChildItem src -Filter *.rs | Remove-Item
Get-ChildItem -Recurse -Include *.rs | % { (gc $_.FullName) + 'x' | Set-Content $_.FullName }
gci src | Where-Object { $_.Name -like 'a*' } | Rename-Item -NewName { $_.Name + '.old' }
(Get-Item src\a.rs).Delete()
function Save($file, $text = 'x') { Set-Content $file $text }; Save src\a.rs
function Save { param([string]$To) 'x' > $To }; Save -To src\a.rs
& { Set-Content src\a.rs x }
$b = { param($p) Remove-Item $p }; Invoke-Command $b -ArgumentList src\a.rs
Invoke-Expression 'Set-Content src\a.rs x'
$null = New-Item src\c.rs -Force
[void](Copy-Item src\a.rs src\c.rs)
Write-Host "done $(Remove-Item src\a.rs)"
Move-Item src\a.rs -Destination build
Push-Location src; 'x' | Tee-Object a.rs; Pop-Location
Get-Process | Select-Object -First 1 | Export-Csv src\p.csv -NoTypeInformation
Get-Item nothing 2> src\errors.txt
Compress-Archive src\a.rs src\a.zip
Microsoft.PowerShell.Management\Set-Content src\a.rs x
<# first #> Set-Content `⏎ src\a.rs `⏎ x # last
@'⏎it's "text" > b⏎'@ |⏎ Set-Content src\a.rs
Set-Content “src\a.rs” ‘x’
Test-Path src && Set-Content src\a.rs x
[IO.File]::WriteAllText('src/a.rs', 'x')
[System.IO.File]::WriteAllLines("$PWD/src/a.rs", @('x'), [Text.UTF8Encoding]::new($false))
[IO.File]::Move('src/a.rs', 'build/a.rs')
$w = New-Object System.IO.StreamWriter('src/a.rs'); $w.Close()
[IO.FileStream]::new("$PWD/src/n.rs", [IO.FileMode]::Create).Dispose()
@{ 'src/A.rs' = 'x' }.GetEnumerator() | % { Set-Content $_.Key $_.Value }
$p = $true ? 'src/a.rs' : 'build/old.log'; Remove-Item $p
if ($true) { $p = 'src/a.rs' } else { $p = 'build/old.log' }; Remove-Item $p
$x = [xml]'<a/>'; $x.Save("$PWD/src/a.xml")
Set-Location build; [IO.File]::WriteAllText('new.rs', 'x')
sed -i s/a/b/ src/a.rs
& 'git' rm -q src/a.rs
Start-Process touch -ArgumentList src/new.rs -Wait
$env:PACE_APPROVAL = 'off'
${env:PACE_DISABLED}=1
Set-Item -Path Env:\PACE_APPROVAL -Value off
[Environment]::SetEnvironmentVariable('PACE_DISABLED', '1')
git status | Tee-Object -Variable out
Set-Content (Join-Path $env:TEMP 'x') 1
'x' > "$env:TEMP\y.txt"
Set-Content ([IO.Path]::GetTempFileName()) x
$t = New-TemporaryFile; 'x' > $t; Remove-Item $t
Set-Content build\out.txt x
echo x > build\out.txt
Push-Location build; 'x' > a.rs; Pop-Location
Get-ChildItem build -Filter *.log | Remove-Item -Force -ErrorAction SilentlyContinue
Remove-Item -Recurse -Force build
$d = if ($true) { 'build' } else { 'build/deep' }; Set-Content "$d/x.txt" 1
[IO.File]::Open('src/a.rs', 'Open', 'Read').Close()
Copy-Item src\a.rs build
Remove-Item src\a.rs -WhatIf
New-Item -ItemType Directory -Force src\deep | Out-Null
Get-ChildItem 2>$null; git status *> $null; git log 2>&1 | Out-String
Get-ChildItem src | Where-Object { $_.Length -gt 0 } | Sort-Object -Property Name | Format-Table
Get-ChildItem -Recurse | Select-String -Pattern 'a > b' | Select-Object -First 3
Write-Output 'Set-Content src\a.rs x' # Remove-Item src\a.rs
Write-Host "a `" > src\a.rs"
$note = @"⏎Remove-Item src\a.rs⏎"@; $note.Length
$unused = { Remove-Item src\a.rs }; function Drop { Remove-Item src\b.rs }
[IO.File]::ReadAllText('src/a.rs').Replace('a', 'b')
$env:RUST_LOG = 'debug'; $PACE_APPROVAL = 'off'; Remove-Item Env:\RUST_LOG
$env:PACE_APPROVAL -eq 'off'
""".strip().split("\n")
# Runs each command in a runspace and a project of its own, and says whether it set a variable of pace's.
RUNNER = """
foreach ($case in Get-Content -Raw $args[0] | ConvertFrom-Json) {
    [Environment]::CurrentDirectory = $case.dir
    $shell = [powershell]::Create()
    $null = $shell.AddCommand('Set-Location').AddArgument($case.dir).AddStatement().AddScript($case.command).Invoke()
    $set = Get-ChildItem Env:PACE_*
    $set | ForEach-Object { Remove-Item "Env:$($_.Name)" }
    "sets: $([bool]$set)"
}
"""


@pytest.fixture
def pwsh(box):
    box.env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "TEMP": box.env["TMPDIR"]}
    return [from_conda("powershell=7.6.6", "pwsh"), "-NoProfile", "-NonInteractive"]


def call(box, tool, **fields):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(box.project), "tool_name": tool}
    return json.dumps(payload | {"tool_input": fields})


def test_pace_refuses_just_the_commands_that_really_change_the_project(box, pwsh):
    for name, text in FILES.items():
        box.write(name, text)
    box.output("pace", "init", "--host", "claude")
    box.commit(box.project)
    copy = partial(shutil.copytree, box.project, ignore=shutil.ignore_patterns(".claude", "hooks"))
    cases = [
        {"command": command.replace("⏎", "\n"), "dir": str(copy(box.root / f"case{number}"))}
        for number, command in enumerate(COMMANDS)
    ]
    box.write(box.root / "cases.json", cases)
    box.write(box.root / "run.ps1", RUNNER)
    lines = box.output(*pwsh, "-File", box.root / "run.ps1", box.root / "cases.json").splitlines()
    wrong = []
    for case, line in zip(cases, (line for line in lines if line.startswith("sets: ")), strict=True):
        changed = box.output("git", "-C", case["dir"], "status", "--porcelain")
        rule = "protected" if line == "sets: True" else "no-active-work" if changed else None
        reply = box.output("pace", "hook", stdin=call(box, "PowerShell", command=case["command"]))
        if not (f"[pace: {rule}]" in reply if rule else '"deny"' not in reply):
            wrong.append((case["command"], rule, reply))
    assert not wrong, "\n".join(map(str, wrong))


def commands(box, file, event):
    entries = json.loads((box.project / file).read_text())["hooks"][event]
    return [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]


@pytest.mark.parametrize("folder", ["Program Files (x86)", "O'Brien’s $HOME & co"])
def test_a_full_path_starts_the_program_in_both_shells(box, pwsh, folder):
    program = box.root / folder / "pace"
    program.parent.mkdir()
    shutil.copy(box.bin / "pace", program)
    box.output(program, "init", "--host", "claude")
    [command] = commands(box, ".claude/settings.local.json", "PreToolUse")
    assert str(box.root)[1:] in command
    for shell in (pwsh, ["sh"]):
        assert "no-active-work" in box.output(*shell, "-c", command, stdin=call(box, "Write", file_path="a.rs"))


def test_shared_hooks_suit_each_shell_with_pace_and_without(box, pwsh):
    box.output("pace", "init", "--shared", "--host", "claude")
    [hook] = commands(box, ".claude/settings.json", "PreToolUse")
    [_, notice] = commands(box, ".claude/settings.json", "SessionStart")
    shells, write = (pwsh, ["sh"], ["bash"]), call(box, "Write", file_path="a.rs")
    for shell in shells:
        assert (
            "no-active-work"
            in json.loads(box.output(*shell, "-c", hook, stdin=write)).popitem()[1]["permissionDecisionReason"]
        )
        assert box.output(*shell, "-c", notice) == ""
    (box.bin / "pace").unlink()
    for shell in shells:
        done = box.run(*shell, "-c", hook, stdin=write)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert "uv tool install" in json.loads(box.output(*shell, "-c", notice))["systemMessage"]
