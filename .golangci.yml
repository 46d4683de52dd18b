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
        path-except: '^(sim|rng|dmath|space|swarm|grid|behavior|models|internal/(core|kit))/'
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
    # Imports point down the layers in docs/architecture.md: each group names those of ours that it may
    # import. Tests may import what they like.
    depguard:
      rules:
        core:
          list-mode: lax
          files: ["!$test", "${base-path}/{sim,rng,dmath,internal/core}/**"]
          allow:
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        kit:
          list-mode: lax
          files: ["!$test", "${base-path}/{space,swarm,grid,behavior,internal/kit}/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/space
            - github.com/retick/retick/internal/kit
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        models:
          list-mode: lax
          files: ["!$test", "${base-path}/models/**", "${base-path}/internal/project/scaffold/templates/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/space
            - github.com/retick/retick/swarm
            - github.com/retick/retick/grid
            - github.com/retick/retick/behavior
          deny:
            - {pkg: github.com/retick/retick, desc: a built-in model uses only what a user's model can}
        builtin:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/builtin/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/swarm
            - github.com/retick/retick/models
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        history:
          list-mode: lax
          files: ["!$test", "${base-path}/{timeline,simtest,internal/history}/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/internal/files/atomicfile
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        render:
          list-mode: lax
          files: ["!$test", "${base-path}/render/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        files:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/files/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/internal/files
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        shared:
          list-mode: lax
          files: ["!$test", "${base-path}/{client,internal/shared}/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/render
            - github.com/retick/retick/internal/shared
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        project:
          list-mode: lax
          files: ["!$test", "!**/templates/**", "${base-path}/internal/project/**"]
          allow:
            - github.com/retick/retick$
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/internal/files/atomicfile
            - github.com/retick/retick/internal/project
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        terminal:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/terminal/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/render
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        viewer:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/viewer/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/render
            - github.com/retick/retick/internal/shared
            - github.com/retick/retick/internal/viewer
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        wasm:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/wasm/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/internal/files/atomicfile
            - github.com/retick/retick/internal/project
            - github.com/retick/retick/internal/viewer
            - github.com/retick/retick/internal/wasm
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        sweep:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/sweep/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/internal/files
            - github.com/retick/retick/internal/sweep
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        python:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/python/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/space
            - github.com/retick/retick/render
            - github.com/retick/retick/internal/kit/kernel
            - github.com/retick/retick/internal/kit/swarmview
            - github.com/retick/retick/internal/files
            - github.com/retick/retick/internal/sweep
            - github.com/retick/retick/internal/project
            - github.com/retick/retick/internal/python
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        hosting:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/hosting/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/render
            - github.com/retick/retick/internal/files
            - github.com/retick/retick/internal/shared
            - github.com/retick/retick/internal/viewer/link
            - github.com/retick/retick/internal/hosting
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
            - {pkg: net/http, desc: hosting knows no HTTP}
            - {pkg: github.com/danielgtaylor/huma, desc: hosting knows no HTTP}
        server:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/server/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/timeline
            - github.com/retick/retick/internal/history
            - github.com/retick/retick/render
            - github.com/retick/retick/internal/files
            - github.com/retick/retick/internal/shared
            - github.com/retick/retick/internal/hosting
            - github.com/retick/retick/internal/viewer
            - github.com/retick/retick/internal/wasm
            - github.com/retick/retick/internal/server
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        testkit:
          list-mode: lax
          files: ["!$test", "${base-path}/internal/{testkit,checks}/**"]
          allow:
            - github.com/retick/retick/sim$
            - github.com/retick/retick/rng
            - github.com/retick/retick/dmath
            - github.com/retick/retick/internal/core
            - github.com/retick/retick/internal/testkit
          deny:
            - {pkg: github.com/retick/retick, desc: imports point down}
        app:
          list-mode: lax
          files: ["!$test", "${base-path}/app/**"]
          deny:
            - {pkg: github.com/retick/retick/swarm, desc: the command serves any model}
            - {pkg: github.com/retick/retick/grid, desc: the command serves any model}
            - {pkg: github.com/retick/retick/models, desc: the command serves any model}
            - {pkg: github.com/retick/retick/internal/builtin, desc: the command serves any model}
        # Whatever a model's results pass through.
        pure:
          list-mode: lax
          files: ["!$test", "!**/gen/**", "!**/buildinfo/**", "!**/kernel/kernel.go", "${base-path}/{sim,rng,dmath,space,swarm,grid,behavior,models,internal/core,internal/kit}/**"]
          allow:
            - github.com/retick/retick/
            - github.com/zeebo/xxh3
            - golang.org/x/sys/cpu
          deny:
            - {pkg: github.com, desc: results depend on no other library}
            - {pkg: golang.org, desc: results depend on no other library}
            - {pkg: gonum.org, desc: results depend on no other library}
            - {pkg: time$, desc: a model has no clock}
            - {pkg: os, desc: a model touches no file}
            - {pkg: net, desc: a model touches no network}
            - {pkg: math/rand, desc: draws come from rng}
            - {pkg: crypto/rand, desc: draws come from rng}
