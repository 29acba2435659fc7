# Starts KoboldCpp, unless it is running, and then the bot. Put koboldcpp.exe and one .gguf file beside this script.
param([switch]$NarratorOnly)
$ErrorActionPreference = 'Stop'
Set-Location -LiteralPath (Split-Path $PSScriptRoot)

# The password is made once and kept with the bot's settings, where `hearthtale doctor` finds it too.
$password = uv run --no-dev python (Join-Path $PSScriptRoot 'password.py')
if ($LASTEXITCODE) { exit 1 }

if (-not (Get-Process koboldcpp -ErrorAction SilentlyContinue)) {
    $koboldcpp = Join-Path $PSScriptRoot 'koboldcpp.exe'
    $models = @(Get-ChildItem -LiteralPath $PSScriptRoot -Filter *.gguf)
    if ($models.Count -ne 1 -or -not (Test-Path -LiteralPath $koboldcpp)) {
        throw "Put koboldcpp.exe and exactly one .gguf file in $PSScriptRoot."
    }
    $flags = "--config hearthtale.kcpps --model `"$($models[0].Name)`" --skiplauncher"
    Start-Process $koboldcpp "$flags --password `"$password`" --adminpassword `"$password`"" -WorkingDirectory $PSScriptRoot
}
if ($NarratorOnly) { exit }

# Named, so that the bot waits while the model loads instead of offering to download another.
$env:HEARTHTALE_SERVER_URL = 'http://127.0.0.1:5001'
while ($true) {
    uv run --no-dev hearthtale
    if (-not $LASTEXITCODE) { exit }
    # Discord resets a token that logs in 1,000 times in a day. This allows 720.
    Write-Host 'Trying again in two minutes. Close this window to give up.'
    Start-Sleep -Seconds 120
}
