package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// policy is the configuration and the signers of one commit.
type policy struct {
	// tree is that of a commit which has them.
	tree    record.ObjectID
	config  *config.Config
	signers sign.Signers
	// absent says that there is no configuration, and flaw why the policy cannot be read.
	// In both cases config is the default one, which exempts nothing.
	absent bool
	flaw   error
}

// policyFiles identifies a policy.
type policyFiles struct{ config, signers gitstate.Entry }

func (p *policy) root() string { return p.config.Project.Root }

// policyAt returns a commit's policy. Equal ones are the same pointer.
func (w *walk) policyAt(commit record.ObjectID) (*policy, error) {
	if commit == w.current.commit && w.current.policy != nil {
		return w.current.policy, nil
	}
	c, err := w.commit(commit)
	if err != nil {
		return nil, err
	}
	var files policyFiles
	if files.config, err = w.Repo.Lookup(c.Tree, record.FileConfig); err != nil {
		return nil, err
	}
	if files.signers, err = w.Repo.Lookup(c.Tree, record.FileSigners); err != nil {
		return nil, err
	}
	if w.policies[files] == nil {
		p, err := readPolicy(w.Repo, files)
		if err != nil {
			return nil, fmt.Errorf("read the policy of commit %s: %w", commit.Short(), err)
		}
		p.tree, w.policies[files] = c.Tree, p
	}
	return w.policies[files], nil
}

// policyBefore returns the policy of a step's first parent. Along a line, it reads one only where a commit changes it.
func (w *walk) policyBefore(s gitstate.Step) (_ *policy, err error) {
	changes := slices.ContainsFunc(s.Change, func(f record.FileChange) bool {
		return f.Path == record.FileConfig || f.Path == record.FileSigners
	})
	then := w.current.policy
	if changes || then == nil || w.current.commit != s.ID {
		if then, err = w.policyAt(s.Parent()); err != nil {
			return nil, err
		}
	}
	w.current.commit, w.current.policy = s.Parent(), then
	return then, nil
}

// readPolicy fails only if git does. A file that does not parse is the policy's flaw.
func readPolicy(repo *gitstate.Repo, files policyFiles) (*policy, error) {
	p := &policy{config: config.Default(), absent: files.config.ID == "" || files.config.IsTree()}
	if !p.absent {
		data, err := repo.Blob(files.config.ID, config.MaxSize)
		if err != nil {
			return nil, err
		}
		parsed, flaw := config.Parse(data)
		p.flaw = flaw
		if flaw == nil {
			p.config = parsed
		}
	}
	if files.signers.ID != "" && !files.signers.IsTree() {
		data, err := repo.Blob(files.signers.ID, sign.MaxSignersSize)
		if err != nil {
			return nil, err
		}
		signers, flaw := sign.ParseSigners(data)
		p.signers, p.flaw = signers, errors.Join(p.flaw, flaw)
	}
	return p, nil
}

// hadPolicy reports whether a commit with no policy, or one before it, ever had one.
// Deleting the policy must not end the audit.
func (w *walk) hadPolicy(commit record.ObjectID) (bool, error) {
	if commit == "" {
		return false, nil
	}
	last, err := w.Repo.LastTouching(w.ctx, "", commit, record.FileConfig)
	return last != "", err
}

// judgeOf returns the policy that judges a landing on base: the one that the target had just before.
//
//	fork---T        the target, when the commits below came
//	    \
//	     P---a      a is judged by T's policy, unless P changed it
//
// What one merge brings came all at once, so there P cannot change the judge of a.
// It can for a landing that is a merge itself, which shows that the line was once the target's.
func (w *walk) judgeOf(base record.ObjectID, in scope, byMerge bool) (*policy, error) {
	own, err := w.policyAt(base)
	if err != nil {
		return nil, err
	}
	changedHere := in.has(base) && own != in.fork && (byMerge || !in.merged)
	if in.judge == nil || changedHere {
		return own, nil
	}
	return in.judge, nil
}
