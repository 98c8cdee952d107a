function env(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`set the environment variable ${name}`);
  return value;
}

export const config: WebdriverIO.Config = {
  runner: 'local',
  // The inner list is a group: its files share one browser.
  specs: [['./test/specs/**/*.e2e.ts']],
  maxInstances: 1,
  baseUrl: env('BASE_URL'),
  logLevel: 'error',
  waitforTimeout: 2000,
  framework: 'mocha',
  mochaOpts: { ui: 'bdd', timeout: 60000 },
  reporters: ['spec'],
  capabilities: [
    {
      browserName: 'chrome',
      // With both programs named, WebdriverIO downloads neither.
      'wdio:chromedriverOptions': { binary: env('CHROMEDRIVER') },
      'goog:chromeOptions': {
        binary: env('CHROMIUM'),
        args: [
          '--headless=new',
          ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
          // The shop is on loopback, so the browser has no reason to reach anything else.
          '--disable-background-networking',
          '--disable-component-update',
          '--disable-sync',
          '--disable-quic',
          '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
        ],
      },
    },
  ],
};
