version: "2"

run:
  allow-parallel-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/retick/retick]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
    rules:
      # The math rule is for code whose results reach a state.
      - linters: [forbidigo]
        path-except: '^(sim|rng|dmath|space|swarm|grid|behavior|models|internal/(state|parallel|radio|neighbors|kernel|mt19937|arrays))/'
      - linters: [forbidigo]
        path: _test\.go$
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: '^math\.(A?(sin|cos|tan)h?|Atan2|Sin|Cos|Tan|Sinh|Cosh|Tanh|Sincos|Exp|Exp2|Expm1|Log|Log2|Log10|Log1p|Pow|Cbrt|Hypot|Erf|Erfc|Gamma|FMA)$'
          msg: it differs between CPUs; use dmath
    # Imports point down the list in docs/architecture.md. Tests may import what they like.
    depguard:
      rules:
        lower:
          list-mode: lax
          files:
            - "!$test"
            - "!**/avo/**"
            - "${base-path}/sim/**"
            - "${base-path}/rng/**"
            - "${base-path}/dmath/**"
            - "${base-path}/space/*.go"
            - "${base-path}/swarm/**"
            - "${base-path}/grid/**"
            - "${base-path}/behavior/**"
            - "${base-path}/models/**"
            - "${base-path}/internal/{state,parallel,radio,neighbors,mt19937,arrays,suggest}/**"
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/space
            - github.com/retick/retick/swarm
            - github.com/retick/retick/grid
            - github.com/retick/retick/behavior
            - github.com/retick/retick/internal/core/state
            - github.com/retick/retick/internal/core/parallel
            - github.com/retick/retick/internal/kit/radio
            - github.com/retick/retick/internal/kit/neighbors
            - github.com/retick/retick/internal/kit/kernel
            - github.com/retick/retick/internal/kit/mt19937
            - github.com/retick/retick/internal/kit/swarmview
            - github.com/retick/retick/internal/core/suggest
            - github.com/zeebo/xxh3
            - golang.org/x/sys/cpu
          deny:
            - {pkg: github.com, desc: "the lower blocks import only each other, xxh3 and x/sys"}
            - {pkg: golang.org, desc: "the lower blocks import only each other, xxh3 and x/sys"}
            - {pkg: gonum.org, desc: "the lower blocks import only each other, xxh3 and x/sys"}
            - {pkg: time$, desc: "the lower blocks touch no clock"}
            - {pkg: os, desc: "the lower blocks touch no file"}
            - {pkg: net, desc: "the lower blocks touch no network"}
            - {pkg: math/rand, desc: "draws come from rng"}
            - {pkg: crypto/rand, desc: "draws come from rng"}
        contract:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/{sim,rng,dmath}/**"
            - "${base-path}/internal/{state,parallel,suggest}/**"
          deny: &kits
            - {pkg: github.com/retick/retick/space, desc: "this layer knows no kit and no model"}
            - {pkg: github.com/retick/retick/swarm, desc: "this layer knows no kit and no model"}
            - {pkg: github.com/retick/retick/grid, desc: "this layer knows no kit and no model"}
            - {pkg: github.com/retick/retick/behavior, desc: "this layer knows no kit and no model"}
            - {pkg: github.com/retick/retick/models, desc: "this layer knows no kit and no model"}
            - {pkg: github.com/retick/retick/internal/kit/radio, desc: "this layer knows no kit and no model"}
            - {pkg: github.com/retick/retick/internal/builtin, desc: "this layer knows no kit and no model"}
        upper:
          list-mode: lax
          files:
            - "!$test"
            - "!**/templates/**"
            - "${base-path}/{app,client,render,simtest,timeline}/**"
            - "${base-path}/internal/{server,viewer,wire,sweep,table,config}/**"
          deny: *kits
        models:
          list-mode: lax
          files: ["!$test", "${base-path}/models/**"]
          deny:
            - {pkg: github.com/retick/retick/internal, desc: "a built-in model uses only what a user's model can"}
        small:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/{client,render,simtest,timeline}/**"
            - "${base-path}/internal/shared/wire/**"
          deny:
            - {pkg: github.com/retick/retick/app, desc: "imports point down"}
            - {pkg: github.com/retick/retick/internal/server, desc: "imports point down"}
            - {pkg: github.com/retick/retick/internal/sweep, desc: "imports point down"}
            - {pkg: github.com/retick/retick/internal/files/config, desc: "it links Parquet, which would swell the WebAssembly engine"}
            - {pkg: github.com/retick/retick/internal/files/table, desc: "it links Parquet, which would swell the WebAssembly engine"}
            - {pkg: github.com/parquet-go, desc: "it would swell the WebAssembly engine"}
