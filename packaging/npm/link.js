// Puts the native program of this platform's package at bin/pace.exe, and exports the path to run.
const fs = require("node:fs");
const path = require("node:path");
const { name, optionalDependencies } = require("./package.json");

function fail(cause) {
  console.error(`pace was not installed: ${cause}`);
  process.exit(1);
}

function nativeProgram() {
  const platform = `${name}-${process.platform}-${process.arch}`;
  if (!(platform in optionalDependencies)) {
    fail(`no program is built for ${process.platform} on ${process.arch}. Build one with cargo, as docs/install.md says.`);
  }
  try {
    return require.resolve(`${platform}/${process.platform === "win32" ? "pace.exe" : "pace"}`);
  } catch {
    fail(`the package ${platform} is missing. Install ${name} again, with its optional dependencies.`);
  }
}

const native = nativeProgram();
const copy = path.join(__dirname, "bin", `${process.pid}.new`);
try {
  fs.copyFileSync(native, copy);
  fs.chmodSync(copy, 0o755);
  fs.renameSync(copy, path.join(__dirname, "bin", "pace.exe"));
} catch (error) {
  fs.rmSync(copy, { force: true });
  // In a folder that cannot be written, the first run's way still works.
  if (require.main === module) fail(error.message);
}
module.exports = native;
