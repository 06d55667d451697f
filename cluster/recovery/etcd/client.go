package etcd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	etcdtransport "go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// keepAliveTime is the least that gRPC allows.
const keepAliveTime = 10 * time.Second

// store is for one master, whose campaigns follow each other.
type store struct {
	config                 clientv3.Config
	electionKey, statePath string
	ttl                    time.Duration

	lastLease   clientv3.LeaseID
	lastFailure atomic.Pointer[status.Status] // the client itself only says that a deadline has passed
}

// Open returns the store that the settings name. It does not connect yet.
func Open(c *conf.Conf) (recovery.Store, error) {
	prefix := strings.TrimRight(conf.EtcdPrefix.Get(c), "/")
	s := &store{
		electionKey: prefix + "/election", statePath: prefix + "/state/",
		ttl: (conf.EtcdSessionTTL.Get(c) + time.Second - 1).Truncate(time.Second),
	}
	s.config = clientv3.Config{
		Endpoints: conf.EtcdEndpoints.Get(c), Logger: zap.NewNop(), DialTimeout: conf.ConnectTimeout.Get(c),
		DialKeepAliveTime: keepAliveTime, DialKeepAliveTimeout: conf.ConnectTimeout.Get(c),
		DialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(s.noteFailure)},
	}
	if len(s.config.Endpoints) == 0 {
		return nil, fmt.Errorf("%s=%s needs %s", conf.RecoveryMode.Key, conf.RecoverFromEtcd, conf.EtcdEndpoints.Key)
	}
	return s, errors.Join(checkEndpoints(s.config.Endpoints), s.readPassword(c), s.readCertificates(c))
}

// checkEndpoints refuses a mixture of schemes, since the client would use the first one's for all.
func checkEndpoints(endpoints []string) error {
	schemes := map[string]bool{}
	for _, endpoint := range endpoints {
		scheme, address, found := strings.Cut(endpoint, "://")
		if !found {
			scheme, address = "", endpoint
		}
		_, port, _ := net.SplitHostPort(strings.TrimSuffix(address, "/"))
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || found && scheme != "http" && scheme != "https" {
			return fmt.Errorf("%s has %q, where it takes HOST:PORT, http://HOST:PORT or https://HOST:PORT; "+
				"etcd's usual port is 2379", conf.EtcdEndpoints.Key, endpoint)
		}
		schemes[scheme] = true
	}
	if schemes["https"] && len(schemes) > 1 {
		return fmt.Errorf("%s must have https:// on every address or on none", conf.EtcdEndpoints.Key)
	}
	return nil
}

func (s *store) readPassword(c *conf.Conf) (err error) {
	path := conf.EtcdPasswordFile.Get(c)
	s.config.Username = conf.EtcdUser.Get(c)
	if (s.config.Username == "") != (path == "") {
		return fmt.Errorf("%s and %s go together", conf.EtcdUser.Key, conf.EtcdPasswordFile.Key)
	}
	if path != "" {
		s.config.Password, err = transport.ReadSecret(conf.EtcdPasswordFile.Key, path)
	}
	return err
}

func (s *store) readCertificates(c *conf.Conf) (err error) {
	files := etcdtransport.TLSInfo{
		TrustedCAFile: conf.EtcdTrustStore.Get(c), CertFile: conf.EtcdCertChain.Get(c), KeyFile: conf.EtcdPrivateKey.Get(c),
	}
	if files.Empty() && files.TrustedCAFile == "" {
		return nil
	}
	if (files.CertFile == "") != (files.KeyFile == "") {
		return fmt.Errorf("%s and %s go together", conf.EtcdCertChain.Key, conf.EtcdPrivateKey.Key)
	}
	if slices.ContainsFunc(s.config.Endpoints,
		func(endpoint string) bool { return strings.HasPrefix(endpoint, "http://") }) {
		return fmt.Errorf("%s has an http:// address, on which the certificates that are set would not be used",
			conf.EtcdEndpoints.Key)
	}
	s.config.TLS, err = files.ClientConfig()
	if err != nil {
		return fmt.Errorf("cannot read the certificates for etcd: %w", err)
	}
	return nil
}

func (s *store) noteFailure(
	ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	call grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	err := call(ctx, method, request, reply, conn, options...)
	s.lastFailure.Store(status.Convert(err))
	return err
}

func (s *store) place() string { return "etcd at " + strings.Join(s.config.Endpoints, ",") }

func (s *store) explain(err error) error {
	for _, refusal := range []error{rpctypes.ErrAuthFailed, rpctypes.ErrPermissionDenied, rpctypes.ErrUserEmpty} {
		if errors.Is(err, refusal) {
			return &recovery.Refusal{Cause: fmt.Errorf("%s refuses this master (%w): check %s, its password, "+
				"and that it may read and write under %s",
				s.place(), err, conf.EtcdUser.Key, conf.EtcdPrefix.Key)}
		}
	}
	if _, explained := errors.AsType[*recovery.Refusal](err); explained {
		return err
	}
	if last := s.lastFailure.Load(); last != nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s does not answer: %s", s.place(), last.Message())
	}
	return fmt.Errorf("%s: %w", s.place(), err)
}
