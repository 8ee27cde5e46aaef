package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/repository"
	"github.com/cli/go-gh/v2/pkg/ssh"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// Repo names a repository on a host.
type Repo struct{ Owner, Name string }

// ParseRepo reads "<owner>/<repo>".
func ParseRepo(s string) (Repo, error) {
	owner, name, _ := strings.Cut(s, "/")
	for _, part := range []string{owner, name} {
		if strings.Trim(part, ".") == "" || strings.ContainsFunc(part, notInName) {
			return Repo{}, fault.Usagef("%q is not a repository: write OWNER/REPO", s)
		}
	}
	return Repo{Owner: owner, Name: name}, nil
}

func notInName(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("._-", c)
}

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Is reports whether "<owner>/<repo>" names r. GitHub ignores letter case.
func (r Repo) Is(name string) bool { return strings.EqualFold(r.String(), name) }

var (
	// ErrNoHost is the error for a remote that is not known to be on GitHub.
	ErrNoHost = errors.New("not on a GitHub host")
	// ErrNoToken is the error for a host to which the user is not logged in.
	ErrNoToken = errors.New("no GitHub token")
)

// Locate returns the address of the server and the repository that a git
// remote's URL names. As in gh, a host other than github.com must be one that
// the user named, so that a token never goes to just any remote.
func Locate(remote string) (server *url.URL, repo Repo, err error) {
	parsed, err := repository.ParseWithHost(remote, "")
	if err != nil || !strings.Contains(remote, ":") {
		return nil, Repo{}, fault.Usagef("the remote is %w", ErrNoHost)
	}
	if repo, err = ParseRepo(parsed.Owner + "/" + parsed.Name); err != nil {
		return nil, Repo{}, fault.Usagef("the remote is %w", ErrNoHost)
	}
	server = &url.URL{Scheme: "https", Host: parsed.Host}
	if u, err := url.Parse(remote); err == nil && strings.HasPrefix(u.Scheme, "http") && auth.IsEnterprise(parsed.Host) {
		server.Scheme, server.Host = u.Scheme, u.Host
	} else if !known(server) {
		server.Host = ssh.NewTranslator().Translate(&url.URL{Scheme: "ssh", Host: parsed.Host}).Host
	}
	if !known(server) {
		return nil, Repo{}, fault.Usagef("the remote is %w; if %s is one, set GH_HOST to it", ErrNoHost, server.Host)
	}
	server.Host = auth.NormalizeHostname(server.Host)
	return server, repo, nil
}

func known(server *url.URL) bool {
	return !auth.IsEnterprise(server.Host) || isWorkflowServer(server) ||
		slices.ContainsFunc(auth.KnownHosts(), func(host string) bool { return strings.EqualFold(host, server.Host) })
}

func isWorkflowServer(server *url.URL) bool {
	return strings.EqualFold(strings.TrimSuffix(os.Getenv("GITHUB_SERVER_URL"), "/"), server.String())
}

// Connect returns a client for the repository that a git remote's URL names,
// with the user's gh login or the workflow's token. It makes no request.
func Connect(remote string) (*Client, error) {
	server, repo, err := Locate(remote)
	if err != nil {
		return nil, err
	}
	apiURL, variable := "https://api."+server.Host, "GH_TOKEN"
	if auth.IsEnterprise(server.Host) {
		apiURL, variable = fmt.Sprint(server, "/api/v3"), "GH_ENTERPRISE_TOKEN"
	}
	token, _ := auth.TokenForHost(server.Host)
	if isWorkflowServer(server) {
		apiURL = cmp.Or(os.Getenv("GITHUB_API_URL"), apiURL)
		token = cmp.Or(token, os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	}
	if token == "" {
		return nil, fault.Usagef("%w for %s; run `gh auth login` or set %s", ErrNoToken, server.Host, variable)
	}
	return New(apiURL, token, repo)
}
