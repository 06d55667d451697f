// Package s3test starts a real S3 server for tests, on loopback.
//
// The server is SeaweedFS, with fixed keys and one bucket in a temporary folder. It ends with the test, and a test is
// skipped on a machine where FERRO_TEST_WEED does not name the program.
package s3test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// What the server accepts, and the bucket that it starts with.
const (
	AccessKey = "ferro-test-access"
	SecretKey = "ferro-test-secret"
	Region    = "us-east-1"
	Bucket    = "data"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Client reaches the server at address.
func Client(t *testing.T, address string) *minio.Client {
	client, err := minio.New(address, &minio.Options{
		Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: Region,
	})
	must(t, err)
	return client
}

// Start runs SeaweedFS until the test ends, and skips the test unless FERRO_TEST_WEED names its program.
func Start(t *testing.T) (address string) {
	weed := os.Getenv("FERRO_TEST_WEED")
	if weed == "" {
		t.Skip("set FERRO_TEST_WEED to SeaweedFS's weed program")
	}
	dir := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "Write", "List"]}]}`, AccessKey, SecretKey)
	must(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=50",
		"-s3", "-s3.config=" + dir + "/s3.json", "-s3.port.iceberg=0",
	}
	ports := freePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	server := exec.CommandContext(t.Context(), weed, args...)
	server.Dir = dir
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test's context has killed it.

	address = fmt.Sprint("127.0.0.1:", ports[0])
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// The server is ready once the bucket can be made.
	client := Client(t, address)
	for client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) != nil {
		if exists, _ := client.BucketExists(ctx, Bucket); exists {
			break
		}
		must(t, ctx.Err())
		time.Sleep(200 * time.Millisecond)
	}
	return address
}

func freePorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
