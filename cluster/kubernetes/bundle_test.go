package kubernetes

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestABundleIsReadWholeOrNotAtAll(t *testing.T) {
	bundle, folder := make([]byte, 2*partSize), t.TempDir()
	_, _ = rand.NewChaCha8([32]byte{}).Read(bundle)
	parts, err := cutBundle(bundle)
	if err != nil || len(parts) != 3 {
		t.Fatalf("%d parts, %v", len(parts), err)
	}
	read := func(parts ...[]byte) ([]byte, error) {
		for i, part := range parts {
			if err := os.WriteFile(filepath.Join(folder, strconv.Itoa(i)), part, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return readBundle(folder, 3)
	}
	if _, err := read(parts[:2]...); err == nil || !strings.Contains(err.Error(), "Secrets are gone") {
		t.Errorf("with a part missing: %v", err)
	}
	if got, err := read(parts...); err != nil || !bytes.Equal(got, bundle) {
		t.Errorf("it came back changed: %v", err)
	}
	if _, err := read(parts[0], parts[1][1:]); err == nil {
		t.Error("a damaged part was accepted")
	}
	if _, err := read([]byte("7 \"v9.9.9\"\n")); err == nil || !strings.Contains(err.Error(), "it is ferro v9.9.9") {
		t.Errorf("from another release: %v", err)
	}
}
