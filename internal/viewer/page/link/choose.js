/** @import { Link } from "./types.js" */

/**
 * Connects by the module that the page was set up for: a static site names "site" in its meta tag
 * retick-link, and ?mode= joins a shared world.
 * @returns {Promise<Link | null>} Null on a server, if the URL names no simulation.
 */
export async function chooseLink() {
  const named = document.querySelector('meta[name="retick-link"]')?.getAttribute("content");
  const query = new URLSearchParams(location.search);
  if (named === "http" && !query.has("sim")) return null;
  const shared = named === "http" && query.has("mode");
  /** @type {{connect: () => Promise<Link>}} */
  const module = await import(`./${shared ? "shared" : named}.js`);
  return module.connect();
}
