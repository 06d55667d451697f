package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/s3test"
)

func TestASaveToS3SurvivesAKilledExecutor(t *testing.T) {
	const objects, rowsInEach = 1100, 20
	address, dir := s3test.Start(t), t.TempDir()
	client := s3test.Client(t, address)
	var want []string
	for i := range objects {
		for j := range rowsInEach {
			want = append(want, strconv.Itoa(i*rowsInEach+j))
		}
		content := strings.NewReader(strings.Join(want[i*rowsInEach:], "\n"))
		if _, err := client.PutObject(t.Context(), s3test.Bucket, fmt.Sprint("in/", i), content,
			content.Size(), minio.PutObjectOptions{DisableContentSha256: true}); err != nil {
			t.Fatal(err)
		}
	}
	// The executor kills itself, once, when it has written some batches of a partition.
	killed := filepath.Join(dir, "killed")
	job := fmt.Sprintf(`sc.TextFile("s3://data/in").Map(s => { n, _ := strconv.Atoi(s); return n })`+
		`.SortBy(n => n, 4).Map(n => {
		if n == 15_000 && os.Mkdir(%q, 0o700) == nil {
			self, _ := os.FindProcess(os.Getpid())
			self.Kill()
		}
		return n
	}).SaveAsTextFile("s3://data/out")`, killed)
	cmd := command(t, dir, "--master", "local-cluster[2,1,1024]", "-e",
		job, "-c", "spark.hadoop.fs.s3a.endpoint=http://"+address,
		"-c", "spark.hadoop.fs.s3a.access.key="+s3test.AccessKey, "-c", "spark.hadoop.fs.s3a.secret.key="+s3test.SecretKey)
	cmd.Env = append(cmd.Env, "AWS_EC2_METADATA_DISABLED=true", "AWS_REGION="+s3test.Region)
	run(cmd).expect(t, "")
	if _, err := os.Stat(killed); err != nil {
		t.Fatal("no executor was killed")
	}

	var got []string
	for object := range client.ListObjects(t.Context(), s3test.Bucket,
		minio.ListObjectsOptions{Prefix: "out/", Recursive: true}) {
		body, err := client.GetObject(t.Context(), s3test.Bucket, object.Key, minio.GetObjectOptions{})
		if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(body)
		got = append(got, strings.Fields(string(content))...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%d rows were saved, and they are not the %d that were read", len(got), len(want))
	}
}
