// Package s3 holds files in S3 and in the servers that speak its protocol.
//
// A folder is the keys that start with its name and a slash. A draft is a multipart upload to the file's final key,
// which nobody sees until the driver completes it, so a commit needs neither a rename nor a copy.
//
// Every request goes through FS.call, which finds the bucket's client, follows the bucket to its region and retries.
// The library's own retries are off: they end after a few seconds, and miss errors inside a successful response.
package s3

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/ferro/ferro/core/files/remote"
)

// Settings say where s3:// and s3a:// paths lead. What is empty comes from the usual AWS environment.
type Settings struct {
	Endpoint, Region string
	PlainHTTP        bool // for an endpoint that names no scheme
	PathStyle        bool // the bucket goes in the path even where the server could take it in the host name

	AccessKey, SecretKey, SessionToken string
	Anonymous                          bool
	Role                               Role

	Encryption    string // empty, AES256, SSE-KMS or SSE-C
	EncryptionKey string // a KMS key's id, or a customer's key in base64

	Timeout       time.Duration // for a connection that passes no byte
	RetryInterval time.Duration // the first pause before a request is sent again

	// Unsupported lists settings that were given and cannot be honoured. With any, no request is sent.
	Unsupported []string
	// Buckets holds the complete settings of the buckets that have some of their own.
	Buckets map[string]Settings
}

// FS is a vfs.Store for paths such as s3://bucket/key. It is safe for concurrent use.
type FS struct {
	settings Settings

	mu      sync.Mutex
	clients map[string]*client // by bucket
}

// client reaches one bucket. It never changes: a new one takes its place.
type client struct {
	minio.Core
	settings   Settings
	keys       *credentials.Credentials
	noKeys     error // why requests are unsigned although the user did not ask for that
	encryption encrypt.ServerSide
}

// New does no I/O.
func New(settings Settings) *FS { return &FS{settings: settings, clients: map[string]*client{}} }

// client looks for credentials on first use, which on a cloud machine may take a request. A failure is not remembered.
func (f *FS) client(bucket string) (*client, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if c := f.clients[bucket]; c != nil {
		return c, nil
	}
	settings, own := f.settings.Buckets[bucket]
	if !own {
		settings = f.settings
	}
	c, err := newClient(settings)
	if err == nil {
		f.clients[bucket] = c
	}
	return c, err
}

// replace makes c the bucket's client. With nil, the next request makes a new one.
func (f *FS) replace(bucket string, c *client) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clients[bucket] = c
}

func newClient(settings Settings) (_ *client, err error) {
	if len(settings.Unsupported) > 0 {
		return nil, fmt.Errorf("ferro cannot honour %s, and will not reach S3 without; remove the setting to go on",
			strings.Join(settings.Unsupported, " and "))
	}
	settings.Region = cmp.Or(settings.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	settings.Timeout = cmp.Or(settings.Timeout, remote.DefaultTimeout)
	settings.RetryInterval = cmp.Or(settings.RetryInterval, 100*time.Millisecond)
	if _, err := settings.endpoint(); err != nil {
		return nil, err
	}
	c := client{settings: settings}
	c.encryption, err = settings.encryption()
	if err != nil {
		return nil, err
	}
	c.keys, err = findCredentials(settings)
	if errors.Is(err, errNoCredentials) {
		c.keys, c.noKeys = unsigned(), err
	} else if err != nil {
		return nil, err
	}
	return c.inRegion(settings.Region)
}

// inRegion returns a copy of the client that signs for a region. With none, the library asks the server.
func (c client) inRegion(region string) (*client, error) {
	endpoint, err := c.settings.endpoint()
	if err != nil {
		return nil, err
	}
	options := &minio.Options{
		Creds: c.keys, Secure: endpoint.Scheme == "https", Region: region, MaxRetries: 1,
		Transport: remote.NewTransport(c.settings.Timeout),
	}
	if c.settings.PathStyle {
		options.BucketLookup = minio.BucketLookupPath
	}
	core, err := minio.NewCore(endpoint.Host, options)
	if err != nil {
		return nil, fmt.Errorf("the S3 endpoint: %w", err)
	}
	c.Core, c.settings.Region = *core, region
	return &c, nil
}

func (s Settings) endpoint() (*url.URL, error) {
	address := cmp.Or(s.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com")
	switch {
	case strings.Contains(address, "://"):
	case s.PlainHTTP:
		address = "http://" + address
	default:
		address = "https://" + address
	}
	// The message leaves the address out, since it may hold a password.
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" ||
		endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the S3 endpoint must be a host, or a URL such as http://host:9000 with no user or path")
	}
	return endpoint, nil
}

func (s Settings) encryption() (encrypt.ServerSide, error) {
	switch strings.ToUpper(s.Encryption) {
	case "":
		if s.EncryptionKey != "" {
			return nil, errors.New("spark.hadoop.fs.s3a.encryption.key is set without spark.hadoop.fs.s3a.encryption.algorithm")
		}
		return nil, nil
	case "AES256":
		return encrypt.NewSSE(), nil
	case "SSE-KMS":
		return encrypt.NewSSEKMS(s.EncryptionKey, nil)
	case "SSE-C":
		key, err := base64.StdEncoding.DecodeString(s.EncryptionKey)
		if err != nil || len(key) != 32 {
			return nil, errors.New("for SSE-C, spark.hadoop.fs.s3a.encryption.key must be 32 bytes in base64")
		}
		return encrypt.NewSSEC(key)
	}
	return nil, fmt.Errorf("ferro cannot honour spark.hadoop.fs.s3a.encryption.algorithm=%s; it has AES256, SSE-KMS "+
		"and SSE-C", s.Encryption)
}

// customerKey is the part of the encryption that every request for an object's bytes must repeat.
func (c *client) customerKey() encrypt.ServerSide {
	if c.encryption != nil && c.encryption.Type() == encrypt.SSEC {
		return c.encryption
	}
	return nil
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

func (l location) String() string { return l.root + l.key }

// prefix is what the keys inside the folder start with.
func (l location) prefix() string {
	if l.key == "" {
		return ""
	}
	return l.key + "/"
}

// child is the location of a name inside the folder.
func (l location) child(name string) location {
	l.key = l.prefix() + name
	return l
}
