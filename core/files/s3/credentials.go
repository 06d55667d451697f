package s3

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"

	"github.com/ferro/ferro/core/files/remote"
)

// Role is a role to assume with the credentials that are found.
type Role struct {
	ARN, SessionName, ExternalID string
	Endpoint                     string // of STS
}

var errNoCredentials = errors.New("no credentials were found")

// metadataTimeout is short, because on most machines nothing answers at the address of a cloud's instance metadata.
const metadataTimeout = 2 * time.Second

func unsigned() *credentials.Credentials { return credentials.NewStaticV4("", "", "") }

// findCredentials returns credentials that have been fetched once. A source that is configured and fails is an
// error: going on to the next one would run the job as somebody else.
func findCredentials(settings Settings) (*credentials.Credentials, error) {
	if settings.Anonymous {
		return unsigned(), nil
	}
	keys, err := findOwnCredentials(settings)
	if settings.Role.ARN == "" {
		return keys, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot assume the role %s: %s", settings.Role.ARN, err.Error())
	}
	return assume(settings, keys, settings.Role)
}

func findOwnCredentials(settings Settings) (*credentials.Credentials, error) {
	if (settings.AccessKey == "") != (settings.SecretKey == "") {
		return nil, errors.New("spark.hadoop.fs.s3a.access.key and spark.hadoop.fs.s3a.secret.key must be set together")
	}
	if settings.AccessKey != "" {
		return credentials.NewStaticV4(settings.AccessKey, settings.SecretKey, settings.SessionToken), nil
	}
	keys := credentials.NewEnvAWS()
	found, _ := keys.GetWithContext(nil) // it only reads the environment
	if (found.AccessKeyID == "") != (found.SecretAccessKey == "") {
		return nil, errors.New("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set together")
	}
	if found.AccessKeyID != "" {
		return keys, nil
	}
	name := os.Getenv("AWS_PROFILE")
	keys, err := fromProfile(settings, cmp.Or(name, "default"), nil)
	if errors.Is(err, errNoProfile) && name == "" || errors.Is(err, errNoCredentials) {
		return fromMachine(settings)
	}
	return keys, err
}

// fromMachine gets the credentials of the pod, container or instance.
func fromMachine(settings Settings) (*credentials.Credentials, error) {
	for _, variable := range []string{
		"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI",
	} {
		if os.Getenv(variable) == "" {
			continue
		}
		provider := &credentials.IAM{Client: &http.Client{Timeout: settings.Timeout}}
		if variable == "AWS_WEB_IDENTITY_TOKEN_FILE" {
			provider.Endpoint = settings.stsEndpoint()
		}
		return fetch(provider, "the role that "+variable+" leads to")
	}
	if strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		return nil, errNoCredentials
	}
	keys, err := fetch(&credentials.IAM{
		Client: &http.Client{Timeout: metadataTimeout}, Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"),
	}, "the instance's role")
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", errNoCredentials, err.Error())
	}
	return keys, nil
}

// fetch does not wrap the provider's error. A token file that is missing must not pass for a path that is.
func fetch(provider credentials.Provider, source string) (*credentials.Credentials, error) {
	keys := credentials.New(provider)
	found, err := keys.GetWithContext(nil)
	if err != nil {
		return nil, fmt.Errorf("cannot get credentials for %s: %s", source, err.Error())
	}
	if found.AccessKeyID == "" {
		return nil, errNoCredentials
	}
	return keys, nil
}

var errNoProfile = errors.New("is in neither ~/.aws/config nor ~/.aws/credentials")

// fromProfile follows a profile's role_arn, which the library ignores. Chain holds the profiles that led to this one.
func fromProfile(settings Settings, name string, chain []string) (*credentials.Credentials, error) {
	profile, err := readProfile(name)
	if err != nil {
		return nil, fmt.Errorf("the AWS profile %s %w", name, err)
	}
	// A profile may be its own source, and then its keys serve to assume its role.
	if profile["role_arn"] == "" || slices.Contains(chain, name) {
		return fetch(&credentials.FileAWSCredentials{Profile: name}, "the AWS profile "+name)
	}
	if profile["source_profile"] == "" || profile["mfa_serial"] != "" {
		return nil, fmt.Errorf("the AWS profile %s has a role_arn, which ferro can assume only with a source_profile "+
			`and no mfa_serial; run eval "$(aws configure export-credentials --format env)" first`, name)
	}
	keys, err := fromProfile(settings, profile["source_profile"], append(chain, name))
	if err != nil {
		return nil, fmt.Errorf("the source_profile of the AWS profile %s: %s", name, err.Error())
	}
	return assume(settings, keys,
		Role{ARN: profile["role_arn"], SessionName: profile["role_session_name"], ExternalID: profile["external_id"]})
}

// readProfile merges what the two AWS files say of a profile.
func readProfile(name string) (map[string]string, error) {
	home, _ := os.UserHomeDir() // without one, the files are not found
	files, err := ini.LooseLoad(
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")),
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(home, ".aws", "credentials")))
	if err != nil { // the parser's message quotes the line, which may hold a key
		return nil, errors.New("cannot be read: ~/.aws/config or ~/.aws/credentials is unreadable or malformed")
	}
	var profile map[string]string
	for _, title := range []string{"profile " + name, name} {
		if section, err := files.GetSection(title); err == nil {
			keys := section.KeysHash()
			maps.Copy(keys, profile)
			profile = keys
		}
	}
	if profile == nil {
		return nil, errNoProfile
	}
	return profile, nil
}

func (s Settings) stsEndpoint() string {
	address := cmp.Or(s.Role.Endpoint, os.Getenv("AWS_ENDPOINT_URL_STS"), os.Getenv("AWS_ENDPOINT_URL"))
	switch {
	case strings.Contains(address, "://"):
		return address
	case address != "":
		return "https://" + address
	case strings.HasPrefix(s.Region, "cn-"):
		return "https://sts." + s.Region + ".amazonaws.com.cn"
	case s.Region != "":
		return "https://sts." + s.Region + ".amazonaws.com"
	}
	return credentials.DefaultSTSRoleEndpoint
}

func assume(settings Settings, source *credentials.Credentials, role Role) (*credentials.Credentials, error) {
	return fetch(&assumedRole{source: source, STSAssumeRole: credentials.STSAssumeRole{
		Client: &http.Client{Transport: remote.NewTransport(settings.Timeout)}, STSEndpoint: settings.stsEndpoint(),
		Options: credentials.STSAssumeRoleOptions{
			RoleARN: role.ARN, RoleSessionName: cmp.Or(role.SessionName, "ferro"), ExternalID: role.ExternalID,
			Location: cmp.Or(settings.Region, "us-east-1"),
		},
	}}, "the role "+role.ARN)
}

// assumedRole renews a role with the source's present keys, since those may be temporary too.
type assumedRole struct {
	credentials.STSAssumeRole
	source *credentials.Credentials
}

func (r *assumedRole) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	keys, err := r.source.GetWithContext(cc)
	if err != nil {
		return credentials.Value{}, err
	}
	r.Options.AccessKey, r.Options.SecretKey = keys.AccessKeyID, keys.SecretAccessKey
	r.Options.SessionToken = keys.SessionToken
	return r.STSAssumeRole.RetrieveWithCredContext(cc)
}
