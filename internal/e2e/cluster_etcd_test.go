//go:build linux

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	etcdtransport "go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/cluster/recovery/etcd"
	"github.com/ferro/ferro/core/conf"
)

func (r *rack) etcdClient(config clientv3.Config) *clientv3.Client {
	config.Logger = zap.NewNop()
	client, err := clientv3.New(config)
	r.check(err)
	r.t.Cleanup(func() { client.Close() })
	return client
}

func errorOf[T any](_ T, err error) error { return err }

func TestADeposedLeaderCannotWrite(t *testing.T) {
	r := newRack(t, unhurried)
	r.etcd("unix")
	address := r.cable().address
	client := r.etcdClient(clientv3.Config{Endpoints: []string{address}})
	elect := func() *recovery.Term {
		settings := conf.New()
		r.check(settings.Set(conf.EtcdEndpoints.Key, address))
		r.check(settings.Set(conf.EtcdSessionTTL.Key, "10min"))
		r.check(settings.Set(conf.ConnectTimeout.Key, "1min"))
		store, err := etcd.Open(settings)
		r.check(err)
		term, err := store.Campaign(t.Context(), "rack:1", func(string) {})
		r.check(err)
		t.Cleanup(term.Resign)
		return term
	}
	const workers = 300 // more than fit in a transaction
	first, changes := elect(), recovery.Records{}
	changes.PutVersion()
	for i := range workers {
		changes.PutWorker(recovery.Worker{ID: fmt.Sprint(i)})
	}
	r.check(first.Write(changes))

	// With no successor to observe, only the fence tells it.
	r.check(errorOf(client.Delete(t.Context(), "/ferro/election/", clientv3.WithPrefix())))
	changes = recovery.Records{}
	changes.DropWorker("0")
	if err := first.Write(changes); err == nil || !strings.Contains(err.Error(), "no longer the leader") {
		t.Errorf("its write gave %v", err)
	}
	second := elect()
	if second.Number <= first.Number || len(second.State.Workers) != workers {
		t.Errorf("term %d follows %d, with %d workers", second.Number, first.Number, len(second.State.Workers))
	}
	second.Resign()

	master := []string{
		"master", "--port", "0", "-c", "spark.deploy.recoveryMode=ETCD", "-c", "ferro.deploy.etcd.endpoints=" + address,
	}
	r.check(errorOf(client.Put(t.Context(), "/ferro/state/workers/7", "{")))
	r.ferro(master...).fails("under /ferro/state/ is damaged (workers/7: ")
	r.check(errorOf(client.Put(t.Context(), "/ferro/state/version", "2")))
	r.ferro(master...).fails("has version 2")
}

// certify writes a certificate for 127.0.0.1 that is its own authority, and its key.
func (r *rack) certify() (certificateFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	r.check(err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.Organization = []string{"rack"}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	r.check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	r.check(err)
	certificateFile, keyFile = filepath.Join(r.dir, "certificate.pem"), filepath.Join(r.dir, "key.pem")
	r.check(os.WriteFile(certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	r.check(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return certificateFile, keyFile
}

func TestAnEtcdWithCertificatesAndUsersIsToldNoSecret(t *testing.T) {
	r := newRack(t, unhurried, "spark.authenticate.secret sesame", "spark.executorEnv.TOKEN sesame")
	certificate, key := r.certify()
	r.etcd("unixs", "--cert-file", certificate, "--key-file", key, "--client-cert-auth", "--trusted-ca-file", certificate,
		"--bcrypt-cost", "4", "--enable-grpc-gateway=false")
	address, ctx := "https://"+r.cable().address, t.Context()
	tlsConfig, err := etcdtransport.TLSInfo{TrustedCAFile: certificate, CertFile: certificate, KeyFile: key}.ClientConfig()
	r.check(err)
	admin := r.etcdClient(clientv3.Config{Endpoints: []string{address}, TLS: tlsConfig})
	for _, name := range []string{"root", "ferro"} {
		r.check(errorOf(admin.UserAdd(ctx, name, "sesame")))
		r.check(errorOf(admin.RoleAdd(ctx, name)))
		r.check(errorOf(admin.UserGrantRole(ctx, name, name)))
	}
	r.check(errorOf(admin.RoleGrantPermission(ctx, "ferro", "/ferro/",
		clientv3.GetPrefixRangeEnd("/ferro/"), clientv3.PermissionType(clientv3.PermReadWrite))))
	r.check(errorOf(admin.AuthEnable(ctx)))
	for _, password := range []string{"sesame", "barley"} {
		r.check(os.WriteFile(filepath.Join(r.dir, password), []byte(password+"\r\n"), 0o600))
	}
	flags := func(more ...string) []string {
		args := []string{"-c", "spark.deploy.recoveryMode=ETCD"}
		for _, setting := range slices.Concat([]string{
			"endpoints=" + address, "trustStore=" + certificate, "certChain=" + certificate,
			"privateKey=" + key, "user=ferro", "passwordFile=sesame",
		}, more) {
			args = append(args, "-c", "ferro.deploy.etcd."+setting)
		}
		return args
	}
	r.master(flags("passwordFile=barley")...).fails("refuses this master", "invalid user ID or password")
	r.master(flags("prefix=/other")...).fails("refuses this master", "permission denied")
	r.master(append(flags("trustStore="), "-c", "ferro.network.connectTimeout=1s")...).await("unknown authority")

	r.master(flags()...)
	r.worker()
	shell := r.ferro("--master", r.url, "--name", "notes")
	shell.say(smallJob)
	shell.await("= 9")
	reader := r.etcdClient(clientv3.Config{
		Endpoints: []string{address}, TLS: tlsConfig, Username: "root", Password: "sesame",
	})
	stored, err := reader.Get(ctx, "", clientv3.WithPrefix())
	r.check(err)
	if all := fmt.Sprint(stored.Kvs); strings.Contains(all, "sesame") || !strings.Contains(all, "notes") {
		t.Errorf("etcd has %s", all)
	}
	shell.finish(0)
}
