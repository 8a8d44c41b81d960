package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/musette/musette/internal/account"
)

type userAddCommand struct {
	Email         string `arg:"" help:"The user's address."`
	Admin         bool   `help:"Make the user an admin."`
	Timezone      string `placeholder:"ZONE" help:"An IANA zone such as Europe/Berlin. UTC by default."`
	DailyQuota    string `placeholder:"N|unlimited" help:"Tool calls a day. The server's default if left out."`
	PasswordStdin bool   `help:"Read the password from the first line of standard input, instead of printing a link that sets one."`
}

func (c userAddCommand) Run(ctx context.Context, con console) error {
	user := account.NewUser{Email: c.Email, Admin: c.Admin, Timezone: c.Timezone}
	var err error
	if user.DailyQuota, err = account.ParseQuota(c.DailyQuota); err != nil {
		return err
	}
	if c.PasswordStdin {
		line, err := bufio.NewReader(io.LimitReader(con.in, 64<<10)).ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if user.Password = strings.TrimRight(line, "\r\n"); user.Password == "" {
			return errors.New("standard input has no password; pipe one in, or leave out --password-stdin to get a link")
		}
	}
	return withApp(ctx, con, func(a *app) error {
		added, token, err := a.accounts.AddUser(ctx, user)
		if err != nil {
			return err
		}
		if token == "" {
			fmt.Fprintf(con.err, "Added %s, who can sign in at %s.\n", added.Email, a.publicURL)
			return nil
		}
		fmt.Fprintf(con.err, "Added %s. This link sets their password, once:\n", added.Email)
		_, err = fmt.Fprintln(con.out, a.link(token))
		return err
	})
}

type userResetCommand struct {
	Email string `arg:"" help:"The user's address."`
}

func (c userResetCommand) Run(ctx context.Context, con console) error {
	return withApp(ctx, con, func(a *app) error {
		token, err := a.accounts.ResetLinkByCommand(ctx, c.Email)
		if err == nil {
			_, err = fmt.Fprintln(con.out, a.link(token))
		}
		return err
	})
}
