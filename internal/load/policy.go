package load

import (
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// Policy is the configuration and the signers that judge a change: those at the tip of the default branch.
type Policy struct {
	Config  *config.Config
	Signers sign.Signers
	// Enforced is false while the default branch has no policy and the head's is used.
	Enforced bool
	// Unpushed says that the local default branch has the policy, and stands in for origin's, which has none.
	Unpushed bool
	// PolicyTree is the tree that all policy is read from.
	PolicyTree record.ObjectID
}

// ErrNotSetUp means that neither the default branch nor the head has a policy.
var ErrNotSetUp = errors.New("this repository has no committed " + record.FileConfig)

func notSetUp() error { return fault.Usagef("%w; run git pdca init", ErrNotSetUp) }

func (p *Project) readPolicy() (err error) {
	p.PolicyTree, p.Enforced = p.Default.Tip.Tree, true
	p.Config, err = p.readConfig(p.PolicyTree)
	if errors.Is(err, gitstate.ErrNotFound) {
		p.PolicyTree, p.Enforced = p.Head.Tip.Tree, false
		p.Config, err = p.readConfig(p.PolicyTree)
	}
	switch {
	case errors.Is(err, gitstate.ErrNotFound):
		return notSetUp()
	case err != nil && p.Enforced:
		return fmt.Errorf("on %s: %w", p.Default.Name, err)
	case err != nil:
		return err
	}
	p.Signers, err = p.readSigners(p.PolicyTree)
	return err
}

func (p *Project) readConfig(tree record.ObjectID) (*config.Config, error) {
	data, err := p.Repo.ReadFile(tree, record.FileConfig, config.MaxSize)
	if err != nil {
		return nil, err
	}
	return config.Parse(data)
}

// readSigners returns nil when the tree has no signers file.
func (p *Project) readSigners(tree record.ObjectID) (sign.Signers, error) {
	data, err := p.Repo.ReadFile(tree, record.FileSigners, sign.MaxSignersSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return sign.ParseSigners(data)
}
