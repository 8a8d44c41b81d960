version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gochecknoinits
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    staticcheck:
      # ST1005 forbids sentences in errors; ours are shown to people.
      checks: [all, -ST1000, -ST1005]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: superfluous-else
        - name: unused-parameter
        - name: var-naming
    depguard:
      # No layer imports one above it; docs/architecture.md draws the layers.
      rules:
        vocabulary:
          files: ["**/internal/fitness/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        pure:
          files: ["**/internal/merge/**", "**/internal/analysis/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/musette/musette/internal/fitness]
        sessions:
          files: ["**/internal/workout/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/google/jsonschema-go
            - github.com/musette/musette/internal/fitness
            - github.com/musette/musette/internal/workout
        formats:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/musette/musette/internal/fitness
            - github.com/musette/musette/internal/format
            - github.com/musette/musette/internal/workout
          deny:
            - { pkg: github.com/musette/musette, desc: a format knows only the vocabulary }
        providers:
          files: ["**/internal/provider/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/musette/musette/internal/fitness
            - github.com/musette/musette/internal/format
            - github.com/musette/musette/internal/provider
            - github.com/musette/musette/internal/workout
          deny:
            - { pkg: github.com/musette/musette, desc: "a client knows nothing of storage, jobs or pages" }
        adapters:
          files: ["**/internal/store/*.go", "**/internal/jobs/**", "**/internal/secret/**", "**/internal/safehttp/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/musette/musette/internal/fitness
            - github.com/musette/musette/internal/outage
            - github.com/musette/musette/migrations
          deny:
            - { pkg: github.com/musette/musette, desc: an adapter knows only the vocabulary }
        services:
          # A package whose name ends in "test" is imported only by tests.
          files: ["**/internal/**", "!**/internal/tools/**", "!**/*test/*.go", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/musette/musette/internal/tools, desc: a service imports no edge }
        edges:
          files: ["**/internal/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/musette/musette/web, desc: only cmd imports the site }
            - { pkg: github.com/musette/musette/views, desc: only the site renders pages }
            - { pkg: github.com/labstack/echo, desc: only the site routes requests }
        pipeline:
          files: ["**/internal/tools/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/musette/musette/internal/account
            - github.com/musette/musette/internal/fitness
            - github.com/musette/musette/internal/outage
          deny:
            - { pkg: github.com/musette/musette, desc: the pipeline knows no toolset }
        no-store-at-the-edge:
          files: ["**/web/*.go", "**/views/**", "**/internal/tools/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/musette/musette/internal/store, desc: "go through a service, which checks who is asking" }
        sql:
          files: ["!**/internal/store/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: gorm.io, desc: the only SQL is in the store }
  exclusions:
    generated: lax
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
