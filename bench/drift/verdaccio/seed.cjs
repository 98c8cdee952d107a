// Usage: node seed.cjs DIR. Writes a Verdaccio config with no uplinks, one user and four packages.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

function write(name, content) {
  const file = path.join(process.argv[2], name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

const sha1 = (text, encoding) => createHash('sha1').update(text).digest(encoding);
const person = (name) => ({ name, email: `${name.split(' ')[0].toLowerCase()}@example.invalid` });

const packages = [
  {
    name: 'date-tools',
    releases: ['1.0.0', '1.1.0', '2.0.0'],
    description: 'Formats and compares calendar dates',
    keywords: ['calendar', 'format'],
    license: 'MIT',
    author: person('Dana Reed'),
    maintainers: ['Dana Reed', 'Omar Haddad'].map(person),
    contributors: ['Ada Park', 'Ben Cole', 'Cleo Diaz', 'Dev Rao', 'Eli Moss', 'Fay Lund', 'Gus Hart', 'Hana Ito'].map(person),
    homepage: 'https://example.invalid/date-tools',
    bugs: { url: 'https://example.invalid/date-tools/issues' },
    repository: { type: 'git', url: 'https://example.invalid/date-tools.git' },
    engines: { node: '>=12', npm: '>=6' },
    dependencies: { 'tiny-logger': '^0.3.0' },
    devDependencies: { 'money-format': '^1.4.2' },
  },
  { name: 'money-format', releases: ['1.4.2'], description: 'Prints amounts in any currency', license: 'ISC', author: person('Omar Haddad') },
  { name: 'tiny-logger', releases: ['0.3.0'], description: 'Writes one line an event', license: 'Apache-2.0', author: person('Ada Park') },
  { name: '@acme/billing', releases: ['3.2.1'], description: 'Invoices for staff only', license: 'UNLICENSED', author: person('Dana Reed') },
];

for (const { releases, ...manifest } of packages) {
  const { name, description } = manifest;
  const readme = `# ${name}\n\n${description}.\n\n## Usage\n\nRequire it and call it.\n`;
  const time = { created: '2019-01-10T12:00:00.000Z', modified: '2019-06-10T12:00:00.000Z' };
  const versions = {};
  releases.forEach((version, index) => {
    const tarball = `http://127.0.0.1/${name}/-/${path.basename(name)}-${version}.tgz`;
    const dist = { tarball, shasum: sha1(tarball, 'hex'), fileCount: 7, unpackedSize: 20480 };
    versions[version] = { ...manifest, version, _id: `${name}@${version}`, readme, dist };
    time[version] = `2019-0${index + 1}-10T12:00:00.000Z`;
  });
  const empty = { users: {}, _uplinks: {}, _distfiles: {}, _attachments: {} };
  write(`storage/${name}/package.json`, { name, versions, time, readme, 'dist-tags': { latest: releases.at(-1) }, _rev: '1-0', ...empty });
}

write('storage/.verdaccio-db.json', { list: packages.map((it) => it.name), secret: 'for-tests-only'.padEnd(32, '-') });
write('htpasswd', `dana:{SHA}${sha1('dana-test', 'base64')}\n`);
write('config.yaml', `storage: ./storage
web:
  title: Acme Registry
  gravatar: false
  rateLimit: { windowMs: 1000, max: 10000 }
userRateLimit: { windowMs: 1000, max: 10000 }
auth:
  htpasswd: { file: ./htpasswd, max_users: -1 }
uplinks: {}
packages:
  '@acme/*': { access: $authenticated }
  '**': { access: $all }
`);
