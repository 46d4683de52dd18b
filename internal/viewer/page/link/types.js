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
 */

/**
 * @typedef {object} News
 * @property {string} mode
 * @property {string} trouble "reconnecting" or "disconnected", or empty.
 * @property {Input[]} queued Everyone's inputs that wait for a step.
 * @property {number} pace Steps a second, or 0 if the world is paused.
 * @property {string} [notice] Something to tell the user once, such as why the mode changed.
 * @property {{label: string, run: () => void}} [offer] A button beside the notice.
 */

/**
 * @typedef {object} About
 * @property {{name: string, summary: string, params: Param[], inputs: InputKind[] | null}} model
 * @property {Record<string, string>} config
 * @property {string[]} given The keys that were set.
 * @property {Param[]} cells The keys that the cells of the config's tables make.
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
 * @property {string} [group]
 * @property {string[]} [needs]
 */

/** @typedef {{name: string, help: string, args?: string[], per_agent?: boolean}} InputKind */
/** @typedef {{kind: string, args?: number[], key?: string, value?: string, sender?: string}} Input */
/** @typedef {{branch: string, step: number}} Place */
/** @typedef {{step: number, input: Input}} Mark */
/** @typedef {{name: string, parent: string, fork: number, first: number, last: number, marks: Mark[], actions?: boolean}} Branch */
/** @typedef {{steps: number[], series: {name: string, values: (number | null)[]}[], done: boolean}} History */

/**
 * @typedef {object} Status
 * @property {Place} now
 * @property {Branch[]} branches
 * @property {string} origin
 * @property {string[]} [warnings]
 * @property {number} [pace] The steps a second at which the server plays the timeline.
 * @property {number} [clients] How many are in its shared world.
 * @property {Input[]} [waiting] Their inputs that wait for a step.
 */

/**
 * One value that differs between two branches. `agent` is negative if it is no agent's.
 * @typedef {{step: number, agent: number, cell?: number[], text: string}} Change
 */

/**
 * The first change, and the first that reaches an agent if that one does not. The page adds `of`, the two branches.
 * @typedef {Change & {pending?: boolean, equal: boolean, effect?: Change, warnings?: string[], of: string[]}} Difference
 */

/**
 * @typedef {object} Agent
 * @property {number} id
 * @property {[string, string][]} fields
 * @property {{title: string, names: string[], rows: string[][], count: number}[]} panels
 * @property {Record<string, {unit: string, help: string} | undefined>} terms
 * @property {string} [note] Why something is missing.
 */

/**
 * What a frame says in words. Positions in its arrays count from `min`.
 * @typedef {object} Header
 * @property {string} branch
 * @property {number} step
 * @property {string} hash
 * @property {boolean} done Whether the world has come to its end.
 * @property {number} [seconds]
 * @property {number[]} min
 * @property {number[]} size
 * @property {boolean} y_up
 * @property {string} background
 * @property {number} width
 * @property {number} height
 * @property {number[]} cells_at The x and y of the cells' least corner, and their width and height.
 * @property {number} runs
 * @property {number} points
 * @property {number} lines
 * @property {number} own_points How many of the last points are the selected agent's beliefs.
 * @property {number} own_lines
 * @property {number} bold_lines
 * @property {number} shapes
 * @property {boolean} selectable Whether any point is an agent.
 * @property {string[]} sampled Says of what only a sample is drawn.
 * @property {{label: string, color: string, form?: string}[]} legend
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
 * @property {Uint8Array<ArrayBuffer>} boldBytes
 * @property {Uint8Array<ArrayBuffer>} shapeBytes
 * @property {Uint8Array<ArrayBuffer>} cells RGBA, in rows from the least corner on.
 *
 * @typedef {Header & Arrays} Frame
 */

export {};
