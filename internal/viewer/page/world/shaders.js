// The WebGL programs. Each puts out colours that are premultiplied by their opacity.

const HEAD = `#version 300 es
precision highp float;
`;

/** Far things fade, which is what makes a cloud of points look deep. */
const FOG = `uniform float foggy;
    float fog(float depth) { return mix(1.0, clamp(1.0 - 1.2 * (depth - 0.95), 0.55, 1.0), foggy); }`;

export const CELLS = {
  vertex: `${HEAD}
    uniform mat4 matrix;
    uniform vec2 size;
    uniform vec4 covered;
    out vec2 spot;
    void main() {
      vec2 position = vec2(gl_VertexID & 1, gl_VertexID >> 1) * size;
      spot = (position - covered.xy) / covered.zw;
      gl_Position = matrix * vec4(position, 0, 1);
    }`,
  fragment: `${HEAD}
    uniform sampler2D cells;
    in vec2 spot;
    out vec4 result;
    void main() { result = texture(cells, spot) * float(spot == clamp(spot, 0.0, 1.0)); }`,
};

export const LINES = {
  vertex: `${HEAD}${FOG}
    uniform mat4 matrix;
    uniform float opacity, ratio;
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec4 color;
    out vec4 tint;
    void main() {
      gl_Position = matrix * vec4(position, 1);
      // A line is one device pixel wide, so on a fine screen it has to be stronger.
      tint = vec4(color.rgb, 1) * min(color.a * opacity * ratio, 1.0) * fog(gl_Position.w);
    }`,
  fragment: `${HEAD}
    in vec4 tint;
    out vec4 result;
    void main() { result = tint; }`,
};

export const POINTS = {
  vertex: `${HEAD}${FOG}
    uniform mat4 matrix;
    uniform vec2 pane;
    uniform float opacity, solid, scale, minRadius, maxRadius, arrowRadius;
    layout(location = 0) in vec4 ball;
    layout(location = 1) in vec4 color;
    layout(location = 2) in vec3 heading;
    flat out vec4 tint;
    flat out vec2 ahead;
    flat out float radius, side;
    void main() {
      gl_Position = matrix * vec4(ball.xyz, 1);
      radius = min(max(ball.w * scale, minRadius) / gl_Position.w, maxRadius);
      vec2 direction = (matrix * vec4(heading, 0)).xy * pane * vec2(1, -1);
      bool arrow = solid == 0.0 && radius >= arrowRadius && direction != vec2(0);
      ahead = arrow ? normalize(direction) : vec2(0);
      side = gl_PointSize = 2.0 * radius * (arrow ? 1.5 : 1.0) + 1.0;
      tint = vec4(color.rgb * fog(gl_Position.w), 1) * color.a * opacity;
    }`,
  fragment: `${HEAD}
    uniform float solid;
    flat in vec4 tint;
    flat in vec2 ahead;
    flat in float radius, side;
    out vec4 result;
    void main() {
      vec2 p = (gl_PointCoord - 0.5) * side / radius;
      float outside = length(p) - 1.0;
      if (ahead != vec2(0)) {
        vec2 q = vec2(dot(p, ahead), abs(p.x * ahead.y - p.y * ahead.x));
        outside = max(dot(q - vec2(1.5, 0), vec2(0.371, 0.928)), dot(q + vec2(0.5, 0), vec2(-0.894, -0.447)));
      }
      float cover = clamp(0.5 - outside * radius, 0.0, 1.0);
      if (cover < 0.08) discard;
      float light = 1.0 - solid * 0.3 * min(length(p + 0.35), 1.3) * min(radius / 5.0, 1.0);
      result = vec4(tint.rgb * light, tint.a) * cover;
    }`,
};
