version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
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
    # The engine reaches rows through batch.Ref and batch.Type. Forbidigo and the rule "rows" hold that everywhere in
    # core and cluster but the row and format packages, which are listed under exclusions and in docs/architecture.md.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(batch\.(One|Repeat|RefAt)|(batch|plan)\.\w+\.(At|Data|Set|Interface))$
          pkg: /core/(batch|plan)$
          msg: this is a raw address; use a batch.Ref
        - pattern: \.Reflect$
          msg: ask batch.Type, and give it a method if it has none for this
    depguard:
      rules:
        rows:
          files: ["**/core/**", "**/cluster/**", "!$test"]
          deny:
            - {pkg: unsafe, desc: only the row and format packages hold addresses; use batch.Ref}
            - {pkg: reflect, desc: only the row and format packages inspect types; use batch.Type}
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
    rules:
      - linters: [forbidigo]
        path-except: ^(core|cluster)/
      - linters: [forbidigo]
        path: _test\.go$
      - linters: [depguard, forbidigo]
        text: list 'rows'|forbidden
        path: "^core/(\
          (batch|bytemask|digits|scalar|aggregate|wire|database)/|\
          files/([^/]+$|(column|csv|infer|jsonl|lines|parquet|scan|xlsx)/)|\
          memory/hugepages/)"
formatters:
  enable: [gofmt]
