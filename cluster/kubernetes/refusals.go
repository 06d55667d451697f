package kubernetes

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ferro/ferro/core/conf"
)

// callError is a failed call of the API server, in words for the user.
type callError struct {
	text  string
	cause error
}

func (e *callError) Error() string { return e.text }
func (e *callError) Unwrap() error { return e.cause }

func (c *client) failed(action string, err error) error {
	if err == nil {
		return nil
	}
	return &callError{fmt.Sprintf("cannot %s in namespace %s: %s", action, c.namespace, c.explain(err)), err}
}

func (c *client) explain(err error) string {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered {
		return c.explainSilence(err)
	}
	said := status.ErrStatus.Message
	if _, reason, ok := strings.Cut(said, " is forbidden: "); ok {
		said = reason // without the name of a pod that never was
	}
	details := status.ErrStatus.Details
	switch {
	case apierrors.IsUnauthorized(err) || strings.Contains(said, `User "system:anonymous"`):
		return fmt.Sprintf("the API server at %s does not know who this is: the credentials are missing, "+
			"wrong or expired. Check them with `kubectl auth whoami`, or set %s",
			c.server, conf.KubeContext.Key)
	case isOverQuota(err):
		return fmt.Sprintf("the quota is used up (%s). Ask for fewer or smaller executors (%s, %s, %s), "+
			"or have the quota raised",
			said, conf.ExecutorInstances.Key, conf.ExecutorCores.Key, conf.ExecutorMemory.Key)
	case strings.Contains(said, "failed quota"):
		return fmt.Sprintf("%s. Set what the quota asks for, with %s or in %s",
			said, conf.KubeLimitCores.Key, conf.KubePodTemplate.Key)
	case apierrors.IsForbidden(err) && strings.HasPrefix(said, "User "):
		return fmt.Sprintf("permission denied (%s). Choose another namespace with %s, "+
			"or have this user bound to the Role in %s",
			said, conf.KubeNamespace.Key, c.roleFile)
	case apierrors.IsNotFound(err) && details != nil && details.Kind == "namespaces":
		return "there is no such namespace. Create it, or set " + conf.KubeNamespace.Key
	case apierrors.IsUnexpectedServerError(err) && status.ErrStatus.Code < http.StatusInternalServerError:
		return fmt.Sprintf("%s does not answer as an API server does (HTTP %d). `kubectl cluster-info` shows the URL",
			c.server, status.ErrStatus.Code)
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err):
		return said + ". Check the spark.kubernetes settings and the pod template"
	}
	return said
}

func (c *client) explainSilence(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("the certificate of the API server at %s is not trusted (%v). Use a kubeconfig that has this "+
			"cluster, or set %s",
			c.server, untrusted.Err, conf.KubeCACertFile.Key)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("no answer in time")
	}
	return fmt.Sprintf("the API server at %s cannot be reached (%v). Check it with `kubectl cluster-info`", c.server, err)
}

// isOverQuota reports whether the API server refused a pod for lack of quota, the one refusal that waiting may cure.
func isOverQuota(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsForbidden(err) && strings.Contains(status.ErrStatus.Message, "exceeded quota")
}

// mayHaveHappened reports whether a call that failed could have had its effect all the same.
func mayHaveHappened(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	return !answered || status.ErrStatus.Code >= http.StatusInternalServerError || apierrors.IsAlreadyExists(err)
}
