package github

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/repository"
	"github.com/cli/go-gh/v2/pkg/ssh"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
)

// Connector is the forge.Connector for GitHub. As in gh, a host other than github.com
// must be one that the user named, so that a token never goes to just any remote.
type Connector struct{}

// Locate implements forge.Connector.
func (Connector) Locate(remote string) (forge.Repo, error) {
	_, repo, err := locate(remote)
	return repo, err
}

// Connect implements forge.Connector, with the user's gh login or the workflow's token.
func (Connector) Connect(remote string) (forge.Forge, error) {
	server, repo, err := locate(remote)
	if err != nil {
		return nil, err
	}
	apiURL, variable := "https://api."+server.Host, "GH_TOKEN"
	if auth.IsEnterprise(server.Host) {
		apiURL, variable = server.String()+"/api/v3", "GH_ENTERPRISE_TOKEN"
	}
	token, _ := auth.TokenForHost(server.Host)
	if isWorkflowServer(server) {
		apiURL = cmp.Or(os.Getenv("GITHUB_API_URL"), apiURL)
		token = cmp.Or(token, os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	}
	if token == "" {
		return nil, fault.Usagef("%w for %s; run `gh auth login` or set %s", forge.ErrNoToken, server.Host, variable)
	}
	client, err := New(apiURL, token, repo)
	if err != nil {
		return nil, err
	}
	return client, nil
}

// IsEnterpriseServer reports whether a remote is on a GitHub Enterprise Server, which has no hosted runners.
func IsEnterpriseServer(remote string) bool {
	server, _, err := locate(remote)
	return err == nil && auth.IsEnterprise(server.Host)
}

// locate returns the address of the server and the repository that a git remote's URL names.
func locate(remote string) (*url.URL, forge.Repo, error) {
	host, repo, ok := splitRemote(remote)
	if !ok {
		return nil, forge.Repo{}, fault.Usagef("the remote is %w", forge.ErrNoHost)
	}
	server := serverOf(remote, host)
	if !isKnown(server) {
		return nil, forge.Repo{}, fault.Usagef("the remote is %w; if %s is one, set GH_HOST to it",
			forge.ErrNoHost, server.Host)
	}
	server.Host = auth.NormalizeHostname(server.Host)
	return server, repo, nil
}

func splitRemote(remote string) (host string, repo forge.Repo, ok bool) {
	// To git, a remote with no colon is a directory. To gh, it would be "<host>/<owner>/<repo>".
	if !strings.Contains(remote, ":") {
		return "", forge.Repo{}, false
	}
	// Git takes any "<user>@<host>:<path>" for SSH. To gh, the user must be "git".
	if !strings.Contains(remote, "://") {
		remote = "ssh://" + strings.Replace(strings.Replace(remote, ":/", ":", 1), ":", "/", 1)
	}
	parsed, err := repository.ParseWithHost(remote, "")
	if err != nil {
		return "", forge.Repo{}, false
	}
	repo, err = forge.ParseRepo(parsed.Owner + "/" + parsed.Name)
	return parsed.Host, repo, err == nil
}

// serverOf returns the web address of a remote's host.
func serverOf(remote, host string) *url.URL {
	// An enterprise server is reached as git reaches it, by the same scheme and port.
	if u, err := url.Parse(remote); err == nil && strings.HasPrefix(u.Scheme, "http") && auth.IsEnterprise(host) {
		return &url.URL{Scheme: u.Scheme, Host: u.Host}
	}
	server := &url.URL{Scheme: "https", Host: host}
	if !isKnown(server) {
		// It may be an alias in the user's SSH configuration.
		server.Host = ssh.NewTranslator().Translate(&url.URL{Scheme: "ssh", Host: host}).Host
	}
	return server
}

// isKnown reports whether a server is GitHub's own, or one that the user named.
func isKnown(server *url.URL) bool {
	if !auth.IsEnterprise(server.Host) || isWorkflowServer(server) {
		return true
	}
	return slices.ContainsFunc(auth.KnownHosts(), func(host string) bool {
		return strings.EqualFold(host, server.Host)
	})
}

// isWorkflowServer reports whether we run in a workflow of that server.
func isWorkflowServer(server *url.URL) bool {
	return strings.EqualFold(strings.TrimSuffix(os.Getenv("GITHUB_SERVER_URL"), "/"), server.String())
}
