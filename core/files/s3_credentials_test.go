package files

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

// keylessBucket holds s3://data/in for one access key alone. Its client has no keys, in an environment with none.
func keylessBucket(t *testing.T, allowed string) *bucket {
	b := fakeBucket(t)
	b.put(t, "in", "a")
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return !strings.Contains(r.Header.Get("Authorization"), "Credential="+allowed+"/") && refuse(w)
	})
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AWS_ENDPOINT_URL_STS", serve(t, assumeRole))
	return b.with(func(s *S3Settings) { s.AccessKey, s.SecretKey = "", "" })
}

func serve(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// assumeRole lets the key called base assume any role. The role's key is its ARN.
func assumeRole(w http.ResponseWriter, r *http.Request) {
	if !strings.Contains(r.Header.Get("Authorization"), "Credential=base/") {
		answer(w, http.StatusForbidden, "AccessDenied")
		return
	}
	fmt.Fprintf(w, `<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult><Credentials>`+
		`<AccessKeyId>%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey><Expiration>2099-01-01T00:00:00Z</Expiration>`+
		`</Credentials></AssumeRoleResult></AssumeRoleResponse>`, r.FormValue("RoleArn"))
}

func (b *bucket) readError() error {
	return errorOf(collect[string](b.System, input[string](Text, "s3://data/in")))
}

func TestS3SaysWhyItHasNoCredentialsAndTriesAgain(t *testing.T) {
	b := keylessBucket(t, "container")
	wantError(t, b.readError(), "no credentials were found")
	var works atomic.Bool
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if !works.Load() {
			w.WriteHeader(http.StatusTeapot)
		}
		fmt.Fprint(w, `{"AccessKeyId": "container", "SecretAccessKey": "s", "Expiration": "2099-01-01T00:00:00Z"}`)
	}))
	wantError(t, b.readError(), "AWS_CONTAINER_CREDENTIALS_FULL_URI", "418")
	works.Store(true)
	b.holds(t, "s3://data/in", "a")
}

func TestS3AssumesTheRoleOfAProfileOrRefuses(t *testing.T) {
	b := keylessBucket(t, "reader")
	t.Setenv("HOME", tree(t,
		".aws/credentials", "[default]\naws_access_key_id=base\naws_secret_access_key=s\n"+
			"[own]\naws_access_key_id=base\naws_secret_access_key=s\n[other]\naws_access_key_id=x\naws_secret_access_key=s\n",
		".aws/config", "[profile team]\nrole_arn=reader\nsource_profile=default\n"+
			"[profile own]\nrole_arn=reader\nsource_profile=own\n[profile denied]\nrole_arn=reader\nsource_profile=other\n"+
			"[profile mfa]\nrole_arn=reader\nsource_profile=default\nmfa_serial=x\n"))
	for profile, want := range map[string]string{
		"team": "", "own": "", "denied": "the role reader", "mfa": "mfa_serial", "typo": "the AWS profile typo is in neither",
	} {
		t.Setenv("AWS_PROFILE", profile)
		if err := b.with(func(*S3Settings) {}).readError(); want == "" {
			must(t, err)
		} else {
			wantError(t, err, want)
		}
	}
}

func TestS3AssumesTheRoleOfItsSettings(t *testing.T) {
	b := keylessBucket(t, "reader").with(func(s *S3Settings) { s.Role.ARN = "reader" })
	wantError(t, b.readError(), "cannot assume the role reader: no credentials")
	b.with(func(s *S3Settings) { s.AccessKey, s.SecretKey = "base", "s" }).holds(t, "s3://data/in", "a")
}
