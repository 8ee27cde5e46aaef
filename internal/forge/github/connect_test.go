package github_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
)

// Connect makes no request, so these hosts are only names.
func TestConnectSendsATokenOnlyToAHostThatTheUserNamed(t *testing.T) {
	const enterprise = "GH_ENTERPRISE_TOKEN=t "
	for _, tc := range []struct {
		remote, env, api string
		err              error
	}{
		{remote: "https://github.com/acme/app.git", env: "GH_TOKEN=t", api: "https://api.github.com"},
		{remote: "git@github.com:acme/app.git", env: "GH_TOKEN=t", api: "https://api.github.com"},
		{remote: "ssh://git@ssh.github.com:443/acme/app", env: "GH_TOKEN=t", api: "https://api.github.com"},
		{remote: "org-12345@github.com:acme/app.git", env: "GH_TOKEN=t", api: "https://api.github.com"},
		{remote: "github.com:/acme/app", env: "GH_TOKEN=t", api: "https://api.github.com"},
		{remote: "corp@corp.ghe.com:acme/app.git", env: "GH_TOKEN=t", api: "https://api.corp.ghe.com"},
		{remote: "me@elsewhere.test:acme/app", env: "GH_TOKEN=t", err: forge.ErrNoHost},
		{remote: `C:\acme\app`, env: "GH_TOKEN=t", err: forge.ErrNoHost},
		{remote: "https://corp.ghe.com/acme/app", env: "GH_TOKEN=t", api: "https://api.corp.ghe.com"},
		{remote: "git@ghes.test:acme/app", env: enterprise + "GH_HOST=ghes.test", api: "https://ghes.test/api/v3"},
		{remote: "http://u:p@ghes.test:8080/acme/app", env: enterprise + "GH_HOST=ghes.test:8080", api: "http://ghes.test:8080/api/v3"},
		{remote: "https://ghes.test/acme/app", env: "GITHUB_TOKEN=t GITHUB_SERVER_URL=https://ghes.test GITHUB_API_URL=https://api.ghes.test", api: "https://api.ghes.test"},
		{remote: "https://github.com/acme/app", env: "GH_TOKEN=t GITHUB_SERVER_URL=https://ghes.test GITHUB_API_URL=https://api.ghes.test", api: "https://api.github.com"},
		{remote: "https://ghes.test/acme/app", env: "GH_TOKEN=t GH_HOST=ghes.test", err: forge.ErrNoToken},
		{remote: "https://github.com/acme/app", err: forge.ErrNoToken},
		{remote: "https://elsewhere.test/acme/app", env: enterprise + "GH_TOKEN=t", err: forge.ErrNoHost},
		{remote: "github.com/acme/app", env: "GH_TOKEN=t", err: forge.ErrNoHost},
		{remote: "acme/app", env: "GH_TOKEN=t", err: forge.ErrNoHost},
		{remote: "/srv/app.git", env: "GH_TOKEN=t", err: forge.ErrNoHost},
	} {
		t.Run(tc.remote, func(t *testing.T) {
			t.Setenv("PATH", t.TempDir())
			for entry := range strings.FieldsSeq(tc.env) {
				name, value, _ := strings.Cut(entry, "=")
				t.Setenv(name, value)
			}
			client, err := github.Connector{}.Connect(tc.remote)
			if !errors.Is(err, tc.err) ||
				err == nil && (client.(*github.Client).APIURL() != tc.api || !client.Repo().Is("ACME/app")) {
				t.Errorf("got %+v, %v", client, err)
			}
		})
	}
}
