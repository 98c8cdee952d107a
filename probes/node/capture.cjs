// The folder that locmend reads after the run. A failure to write there never reaches a test.
const fs = require('node:fs');
const path = require('node:path');

const folder = process.env.LOCMEND_CAPTURE_DIR;

/** @param {string} file @param {(place: string) => void} write */
function save(file, write) {
  try {
    const place = path.join(folder, file);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    write(place);
  } catch {
    // There is nowhere left to say so, and locmend goes on without the recording.
  }
}

/** @param {string} file @param {unknown} value */
const append = (file, value) => save(file, (place) => fs.appendFileSync(place, `${JSON.stringify(value)}\n`));

/** Tells the user why something was not captured. @param {string} reason */
const note = (reason) => save('notes.txt', (place) => fs.appendFileSync(place, `${reason}\n`));

/** Pictures go into heal's report. */
const wantsScreenshots = Boolean(process.env.LOCMEND_TAKE_SCREENSHOTS);

/** @param {string} attempt @param {string | undefined} base64 */
const saveScreenshot = (attempt, base64) =>
  base64 && save(`${attempt}/screenshot.png`, (place) => fs.writeFileSync(place, base64, 'base64'));

module.exports = { append, note, save, saveScreenshot, wantsScreenshots };
