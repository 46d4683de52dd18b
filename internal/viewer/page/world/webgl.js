/** @import { Frame } from "../link/types.js" */
/** @import { Projection } from "./camera.js" */
/** @import { Layer, Scene } from "./scene.js" */
/** @import { ShapePicture } from "./shapes.js" */
import { STRIDE } from "../link/frame.js";
import { CROWD } from "./crowd.js";
import { ARROW_RADIUS, minRadius } from "./scene.js";
import { CELLS, LINES, POINTS } from "./shaders.js";

/** Takes the unit square, with y down, to all of clip space. */
const WHOLE_PANE = [2, 0, 0, -1, 0, -2, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1];

/** Draws scenes with WebGL2. A frame's bytes go to the graphics card as they came. */
export class WebGLRenderer {
  /** @type {Scene | null} */
  #uploaded = null;
  #mipmapped = false;
  #shapesVersion = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.programs = { cells: compile(gl, CELLS), lines: compile(gl, LINES), points: compile(gl, POINTS) };
    this.guides = vertices(gl, STRIDE / 2, [
      [3, gl.FLOAT, 0],
      [4, gl.UNSIGNED_BYTE, 12],
    ]);
    this.lines = vertices(gl, STRIDE / 2, [
      [3, gl.FLOAT, 0],
      [4, gl.UNSIGNED_BYTE, 12],
    ]);
    this.points = vertices(gl, STRIDE, [
      [4, gl.FLOAT, 0],
      [4, gl.UNSIGNED_BYTE, 20],
      [3, gl.BYTE, 16],
    ]);
    this.ground = texture(gl);
    this.cells = texture(gl);
    this.shapes = texture(gl);
    this.maxSide = Number(gl.getParameter(gl.MAX_TEXTURE_SIZE));
    this.maxRadius = (gl.getParameter(gl.ALIASED_POINT_SIZE_RANGE)[1] - 1) / 3;
    const info = gl.getExtension("WEBGL_debug_renderer_info");
    this.emulated = /SwiftShader|llvmpipe|Basic Render/.test(
      gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
    );
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  }

  /** @param {Frame} frame */
  canDraw(frame) {
    if (this.emulated && frame.points >= CROWD) return false;
    return !this.gl.isContextLost() && Math.max(frame.width, frame.height) <= this.maxSide;
  }

  /**
   * @param {Scene} scene
   * @param {Projection} projection
   * @param {ShapePicture | null} shapes
   */
  draw(scene, projection, shapes) {
    const { gl } = this;
    if (scene !== this.#uploaded) this.#upload(scene);
    const ratio = gl.drawingBufferWidth / projection.width;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.#drawCells(scene.frame, projection, ratio);
    this.#drawLines(this.guides.array, { from: 0, count: scene.guides.length / STRIDE, opacity: 1 }, projection);
    if (shapes) this.#drawShapes(shapes, projection);
    scene.lines.forEach((lines, i) => {
      this.#drawLines(this.lines.array, lines, projection);
      const points = scene.points[i];
      const uniform = this.#use(this.programs.points, projection, points);
      gl.uniform2f(uniform("pane"), projection.width, projection.height);
      gl.uniform1f(uniform("scale"), projection.scale * ratio);
      gl.uniform1f(uniform("minRadius"), minRadius(points, projection) * ratio);
      gl.uniform1f(uniform("maxRadius"), this.maxRadius);
      gl.uniform1f(uniform("arrowRadius"), ARROW_RADIUS * ratio);
      if (projection.solid && !points.onTop) gl.enable(gl.DEPTH_TEST);
      gl.bindVertexArray(this.points.array);
      gl.drawArrays(gl.POINTS, points.from, points.count);
      gl.disable(gl.DEPTH_TEST);
    });
  }

  /** @param {Scene} scene */
  #upload(scene) {
    const { gl } = this;
    const { frame } = scene;
    this.guides.fill(scene.guides);
    this.lines.fill(frame.lineBytes);
    this.points.fill(frame.pointBytes);
    gl.bindTexture(gl.TEXTURE_2D, this.ground);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(scene.ground));
    gl.bindTexture(gl.TEXTURE_2D, this.cells);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, frame.width, frame.height, 0, gl.RGBA, gl.UNSIGNED_BYTE, frame.cells);
    this.#uploaded = scene;
    this.#mipmapped = false;
  }

  /**
   * @param {Frame} frame
   * @param {Projection} projection
   * @param {number} ratio
   */
  #drawCells(frame, projection, ratio) {
    const { gl } = this;
    const uniform = this.#use(this.programs.cells, projection, { opacity: 1 });
    gl.uniform2f(uniform("size"), frame.size[0], frame.size[1]);
    gl.uniform4f(uniform("covered"), 0, 0, frame.size[0], frame.size[1]);
    gl.bindVertexArray(null);
    gl.bindTexture(gl.TEXTURE_2D, this.ground);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    if (!frame.cells.length) return;
    gl.bindTexture(gl.TEXTURE_2D, this.cells);
    gl.uniform4fv(uniform("covered"), frame.cells_at);
    // Without mipmaps, cells much smaller than a pixel would twinkle in and out.
    const tiny = (projection.scale * ratio * frame.cells_at[2]) / frame.width < 0.5;
    if (tiny && !this.#mipmapped) gl.generateMipmap(gl.TEXTURE_2D);
    this.#mipmapped ||= tiny;
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, tiny ? gl.LINEAR_MIPMAP_NEAREST : gl.LINEAR);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  /**
   * @param {ShapePicture} shapes
   * @param {Projection} projection
   */
  #drawShapes({ canvas, version }, projection) {
    const { gl } = this;
    gl.bindTexture(gl.TEXTURE_2D, this.shapes);
    if (version !== this.#shapesVersion) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
    this.#shapesVersion = version;
    const uniform = this.#use(this.programs.cells, projection, { opacity: 1 });
    gl.uniformMatrix4fv(uniform("matrix"), true, WHOLE_PANE);
    gl.uniform2f(uniform("size"), 1, 1);
    gl.uniform4f(uniform("covered"), 0, 0, 1, 1);
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  /**
   * @param {WebGLVertexArrayObject} array
   * @param {Layer} layer
   * @param {Projection} projection
   */
  #drawLines(array, layer, projection) {
    this.#use(this.programs.lines, projection, layer);
    this.gl.bindVertexArray(array);
    this.gl.drawArrays(this.gl.LINES, 2 * layer.from, 2 * layer.count);
  }

  /**
   * Makes a program current, and returns a function that finds its uniforms.
   * @param {WebGLProgram} program
   * @param {Projection} projection
   * @param {Pick<Layer, "opacity" | "onTop">} layer
   */
  #use(program, projection, { opacity, onTop }) {
    const { gl } = this;
    /** @param {string} name */
    const uniform = (name) => gl.getUniformLocation(program, name);
    gl.useProgram(program);
    gl.uniformMatrix4fv(uniform("matrix"), true, projection.clipMatrix());
    gl.uniform1f(uniform("opacity"), opacity);
    gl.uniform1f(uniform("solid"), Number(projection.solid));
    gl.uniform1f(uniform("foggy"), Number(projection.solid && !onTop));
    gl.uniform1f(uniform("ratio"), gl.drawingBufferWidth / projection.width);
    return uniform;
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {{vertex: string, fragment: string}} sources
 */
function compile(gl, { vertex, fragment }) {
  const program = gl.createProgram();
  for (const source of [vertex, fragment]) {
    const shader = gl.createShader(source === vertex ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    if (!shader) throw new Error("WebGL gave no shader");
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`);
  return program;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} stride
 * @param {[size: number, type: number, offset: number][]} attributes
 */
function vertices(gl, stride, attributes) {
  const [array, buffer] = [gl.createVertexArray(), gl.createBuffer()];
  gl.bindVertexArray(array);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  attributes.forEach(([size, type, offset], location) => {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, type, type !== gl.FLOAT, stride, offset);
  });
  /** @param {Uint8Array<ArrayBuffer>} bytes */
  const fill = (bytes) => {
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, bytes, gl.STREAM_DRAW);
  };
  return { array, fill };
}

/** @param {WebGL2RenderingContext} gl */
function texture(gl) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  return made;
}
