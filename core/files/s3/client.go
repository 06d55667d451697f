// Package s3 holds files in S3 and in the servers that speak its protocol.
package s3

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Settings say where s3:// and s3a:// paths lead. What is empty comes from the usual AWS environment.
type Settings struct {
	Endpoint, Region                   string
	AccessKey, SecretKey, SessionToken string
}

// FS is a vfs.FS for paths such as s3://bucket/key. A folder is the keys that start with its name and a slash.
type FS struct {
	core      minio.Core
	anonymous bool
}

const maxTries = 6

// New looks for credentials, which on a cloud machine may take a request.
func New(settings Settings) (*FS, error) {
	address := cmp.Or(settings.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"),
		"s3.amazonaws.com")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	// The messages leave the address out, since it may hold a password.
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" ||
		endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the S3 endpoint must be a host, or a URL such as http://host:9000 with no user or path")
	}
	if (settings.AccessKey == "") != (settings.SecretKey == "") {
		return nil, errors.New("spark.hadoop.fs.s3a.access.key and spark.hadoop.fs.s3a.secret.key must be set together")
	}
	keys, anonymous := findCredentials(settings)
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", MaxRetries: maxTries,
		Region: cmp.Or(settings.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, fmt.Errorf("the S3 endpoint: %w", err)
	}
	return &FS{*core, anonymous}, nil
}

// findCredentials decides once that there are none, or every request would look again.
func findCredentials(settings Settings) (keys *credentials.Credentials, anonymous bool) {
	if settings.AccessKey != "" {
		return credentials.NewStaticV4(settings.AccessKey, settings.SecretKey, settings.SessionToken), false
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	hasRole := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
		os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) != ""
	if hasRole || !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		providers = append(providers, &credentials.IAM{Client: &http.Client{Timeout: 2 * time.Second}})
	}
	keys = credentials.NewChainCredentials(providers)
	if found, err := keys.GetWithContext(nil); err != nil || found.AccessKeyID == "" {
		return credentials.NewStaticV4("", "", ""), true
	}
	return keys, false
}

// location is a path taken apart.
type location struct {
	root        string // such as s3a://bucket/
	bucket, key string
}

func locate(path string) location {
	scheme, rest, _ := strings.Cut(path, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	return location{scheme + "://" + bucket + "/", bucket, key}
}

// prefix is what the keys inside the folder start with.
func (l location) prefix() string {
	if l.key == "" {
		return ""
	}
	return l.key + "/"
}

// explain leaves out the server's own words about a refusal, which may quote the access key.
func (f *FS) explain(path string, err error) error {
	response, ok := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return fmt.Errorf("%s: %w", path, err)
	case response.Code == minio.NoSuchBucket:
		return fmt.Errorf("%s: there is no bucket %s at %s", path, locate(path).bucket, f.core.EndpointURL().Host)
	case response.Code == minio.NoSuchKey:
		return &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	case response.StatusCode == http.StatusForbidden && f.anonymous:
		return fmt.Errorf("%s: access denied, and no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
			path)
	case response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%s: access denied (%s); check the credentials and what they allow", path, response.Code)
	}
	return fmt.Errorf("%s: %s: %w", path, response.Code, err)
}
