/** @import { Link } from "./types.js" */

/**
 * Connects by the module that the page was set up for: a static site names "site" in its meta tag
 * retick-link, and ?mode= joins a shared world.
 * @returns {Promise<Link>}
 */
export async function chooseLink() {
  const named = document.querySelector('meta[name="retick-link"]')?.getAttribute("content");
  const shared = named === "http" && new URLSearchParams(location.search).has("mode");
  /** @type {{connect: () => Promise<Link>}} */
  const module = await import(`./${shared ? "shared" : named}.js`);
  return module.connect();
}
