const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const root = mkdtempSync(join(tmpdir(), 'drawledger-bench-'));
const remove = (folder) => rmSync(folder, { recursive: true, force: true });
process.on('exit', () => remove(root));

const cleanUps = [];

/** Runs after the scenario, latest first. */
const cleanUpLater = (cleanUp) => void cleanUps.push(cleanUp);

async function cleanUp() {
  for (const each of cleanUps.splice(0).reverse()) await each();
}

/** Lasts for the whole run. */
const sharedFolder = () => mkdtempSync(join(root, 'folder-'));

/** Lasts for the scenario. */
function scratchFolder() {
  const folder = sharedFolder();
  cleanUpLater(() => remove(folder));
  return folder;
}

module.exports = { cleanUp, cleanUpLater, scratchFolder, sharedFolder };
