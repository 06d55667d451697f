//go:build tools

// Package team imports what its scripts do, so that go mod tidy keeps those modules.
package team

import (
	_ "example.com/shared/stats"
	_ "github.com/google/uuid"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/klauspost/compress/zstd"
	_ "github.com/mattn/go-sqlite3"
	_ "github.com/tidwall/gjson"
	_ "gonum.org/v1/gonum/mat"
	_ "google.golang.org/protobuf/types/known/structpb"
)
