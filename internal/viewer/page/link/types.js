// The page's link to a world, and the messages that it carries. Package link is the other side.

/**
 * All that the page knows of the world. A module that makes one exports `connect`.
 * @typedef {object} Link
 * @property {(op: string, body: Uint8Array<ArrayBuffer>) => Promise<ArrayBuffer>} ask
 *   Answers one of package link's operations, or rejects with an Error that a user can read.
 * @property {(recording: File) => Promise<void>} [open]
 *   Shows a recording instead, by going to another URL or by answering for it from now on.
 * @property {(model: string, config: Record<string, string>) => Promise<void>} [start] Shows a new run, likewise.
 * @property {import("./http.js").Sharing} [sharing]
 * @property {() => Promise<unknown>} [check] Asks the server whether the page may still see the simulation.
 * @property {(stepsPerSecond: number) => Promise<unknown>} [setPace] Has the server play the world. Zero pauses it.
 * @property {boolean} [remote] Whether others see this timeline too, so that a URL alone must not change it.
 * @property {Live} [live] Makes the page follow a shared world. Then `ask` need only answer "describe".
 */

/**
 * A world that runs on a clock other than the page's, and has no past to scrub.
 * @typedef {object} Live
 * @property {(listener: (news: News) => void) => void} subscribe
 *   Calls the listener whenever there is something new to draw or to say.
 * @property {(agent: number | null) => Promise<Frame>} frame
 *   The present, from `decodeFrame` or `pixelFrame`. The page asks after news, one call at a time.
 * @property {(inputs: Input[]) => Promise<void>} send
 * @property {(stepsPerSecond: number) => Promise<void>} setPace Zero pauses the world, for everyone.
 */

/**
 * @typedef {object} News
 * @property {string} mode A few words for a badge, such as "hybrid" or "reconnecting".
 * @property {number} pace Steps a second, or 0 if the world is paused.
 * @property {string} [notice] Something to tell the user once, such as why the mode changed.
 * @property {{label: string, run: () => void}} [offer] A button beside the notice.
 */

/**
 * @typedef {object} About
 * @property {{name: string, summary: string, params: Param[], inputs: InputKind[] | null}} model
 * @property {Record<string, string>} config
 * @property {boolean} can_steer
 */

/**
 * @typedef {object} Param
 * @property {string} key
 * @property {"bool" | "int" | "float" | "string" | "text_file" | "table_file"} type
 * @property {string} help
 * @property {string} default
 * @property {string} [unit]
 * @property {string} [unset]
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [above]
 * @property {string[]} [choices]
 * @property {boolean} [live]
 * @property {boolean} [seed]
 */

/** @typedef {{name: string, help: string, args?: string[], per_agent?: boolean}} InputKind */
/** @typedef {{kind: string, args?: number[], key?: string, value?: string, sender?: string}} Input */
/** @typedef {{branch: string, step: number}} Place */
/** @typedef {{step: number, input: Input}} Mark */
/** @typedef {{name: string, parent: string, fork: number, first: number, last: number, marks: Mark[], actions?: boolean}} Branch */
/** @typedef {{now: Place, branches: Branch[], origin: string, warnings?: string[]}} Status */
/** @typedef {{steps: number[], series: {name: string, values: (number | null)[]}[], done: boolean}} History */
/** @typedef {{equal: boolean, step: number, field: string, agent: number, a: string, b: string}} Difference */

/**
 * @typedef {object} Agent
 * @property {number} id
 * @property {[string, string][]} fields
 * @property {string[]} peer_names
 * @property {string[][]} peers
 * @property {number} peer_count
 */

/**
 * What a frame says in words. Positions in its arrays count from `min`.
 * @typedef {object} Header
 * @property {string} branch
 * @property {number} step
 * @property {string} hash
 * @property {number} [seconds]
 * @property {number[]} min
 * @property {number[]} size
 * @property {boolean} y_up
 * @property {string} background
 * @property {number} width
 * @property {number} height
 * @property {number} runs
 * @property {number} points
 * @property {number} lines
 * @property {number} own_points How many of the last points are the selected agent's beliefs.
 * @property {number} own_lines
 * @property {number} all_lines How many lines the world drew, of which `lines` may be a sample.
 * @property {{label: string, color: string}[]} legend
 * @property {{name: string, value: number | null}[]} metrics
 * @property {Record<string, string>} live
 * @property {string[]} warnings
 * @property {Agent | null} agent
 */

/**
 * A drawing. Package link's Painter gives the layout of the bytes.
 * @typedef {object} Arrays
 * @property {Uint8Array<ArrayBuffer>} pointBytes
 * @property {Uint8Array<ArrayBuffer>} lineBytes
 * @property {Uint8Array<ArrayBuffer>} cells RGBA, in rows from the least corner on.
 *
 * @typedef {Header & Arrays} Frame
 */

export {};
