package conf

import (
	"slices"
	"strings"
	"testing"
)

func TestEachS3KeyIsHonouredIgnoredAloudOrRefused(t *testing.T) {
	t.Setenv("FERRO_CONF_DIR", t.TempDir())
	var pairs []string
	for _, pair := range []string{
		"endpoint=general", "endpoint.region=north", "server-side-encryption-algorithm=AES256", "threads.max=9",
		"bucket.probe=0", "bucket.my.logs.endpoint=own", "bucket.shared.acl.default=Private",
	} {
		pairs = append(pairs, s3Prefix+pair)
	}
	c, warnings, err := Load(Sources{Conf: pairs})
	if err != nil || len(warnings) != 2 || !strings.Contains(warnings[1], "threads.max") {
		t.Fatalf("got warnings %q and error %v", warnings, err)
	}
	if got := slices.Sorted(slices.Values(Buckets(c))); !slices.Equal(got, []string{"my.logs", "shared"}) {
		t.Errorf("got buckets %q", got)
	}
	for bucket, want := range map[string]string{
		"":        "general north AES256",
		"my.logs": "own north AES256",
		"shared":  "general north AES256 " + s3Prefix + "bucket.shared.acl.default",
	} {
		own, unsupported := ForBucket(c, bucket)
		got := append([]string{S3Endpoint.Get(own), S3Region.Get(own), S3Encryption.Get(own)}, unsupported...)
		if strings.Join(got, " ") != want {
			t.Errorf("bucket %q: got %q, want %q", bucket, got, want)
		}
	}
	if _, _, err := Load(Sources{Conf: []string{s3Prefix + "bucket.a.path.style.access=maybe"}}); err == nil {
		t.Error("a bad value for a bucket was accepted")
	}
}
