version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 1
    misspell:
      ignore-rules: [cancelled, cancelling]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        core:
          files: ["**/core/**"]
          deny:
            - {pkg: github.com/ferro/ferro/interp, desc: core sees kernels and never Go source}
            - {pkg: github.com/ferro/ferro/shell, desc: "imports go shell, interp, core"}
            - {pkg: github.com/ferro/ferro/cluster, desc: cluster imports core}
            - {pkg: github.com/traefik/yaegi, desc: core sees kernels and never the interpreter}
            - {pkg: go/, desc: core sees kernels and never Go source}
            - {pkg: google.golang.org/grpc, desc: schedulers never see the transport}
        interp:
          files: ["**/interp/**"]
          deny:
            - {pkg: github.com/ferro/ferro/shell, desc: "imports go shell, interp, core"}
            - {pkg: github.com/ferro/ferro/cluster, desc: only main wires the cluster in}
        cluster:
          files: ["**/cluster/**"]
          deny:
            - {pkg: github.com/ferro/ferro/shell, desc: cluster imports only core}
            - {pkg: github.com/ferro/ferro/interp, desc: cluster imports only core}
  exclusions:
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
