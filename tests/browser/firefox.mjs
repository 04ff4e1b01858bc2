// A stock Firefox, driven over WebDriver BiDi, that can reach nothing but loopback.

import { firefox } from "playwright-core";
import { findProgram } from "./harness.mjs";

const PREFERENCES = {
  // Tests use 127.0.0.1 alone, so whatever the rest of this list misses finds no address.
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,

  // Light, whatever the desktop prefers.
  "layout.css.prefers-color-scheme.content-override": 1,

  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.network.url": "",
  "browser.safebrowsing.provider.mozilla.updateURL": "",
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.unified": false,
};

/**
 * Playwright sets each profile's colour scheme with a command that Firefox ESR lacks, and has no option to leave it
 * out. Light is what Firefox shows anyway, so only a test that asks for dark is left to fail.
 */
function skipDefaultColorScheme(browser) {
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (method, params) =>
    method === "emulation.setMediaFeaturesOverride" && params.features["prefers-color-scheme"] !== "dark"
      ? {}
      : send(method, params);
}

/** Launches the browser that FIREFOX_BIN names, or else the first one on PATH. */
export async function launchFirefox() {
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: findProgram("FIREFOX_BIN", ["firefox-esr", "firefox"]),
    firefoxUserPrefs: PREFERENCES,
    // With this, Firefox crashes rather than connect to a public address.
    env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
  });
  skipDefaultColorScheme(browser);
  return browser;
}
