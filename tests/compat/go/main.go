// go-redis against the server on MAIN_PORT. Prints a TAP line for each test.
package main

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(got, want any) {
	if !reflect.DeepEqual(got, want) {
		panic(fmt.Sprintf("got %#v, want %#v", got, want))
	}
}

func structsRoundTripThroughHashes(client *redis.Client) {
	type user struct {
		Name   string `redis:"name"`
		Visits int    `redis:"visits"`
	}
	var found user
	must(client.HSet(ctx, "user:1", user{"梅", 3}).Result())
	expect(client.HGetAll(ctx, "user:1").Scan(&found), nil)
	expect(found, user{"梅", 3})
	expect(client.Get(ctx, "missing").Err(), redis.Nil)
}

func optimisticIncrementsLoseNothing(client *redis.Client) {
	increment := func(transaction *redis.Tx) error {
		count, _ := transaction.Get(ctx, "count").Int()
		_, err := transaction.TxPipelined(ctx, func(queue redis.Pipeliner) error {
			return queue.Set(ctx, "count", count+1, 0).Err()
		})
		return err
	}
	var workers sync.WaitGroup
	for range 20 {
		workers.Go(func() {
			for client.Watch(ctx, increment, "count") == redis.TxFailedErr {
			}
		})
	}
	workers.Wait()
	expect(must(client.Get(ctx, "count").Int()), 20)
}

func scriptsLoadAfterNoscript(client *redis.Client) {
	script := redis.NewScript(`return {redis.call('incrby', KEYS[1], ARGV[1] * 1e8), 'done'}`)
	expect(redis.HasErrorPrefix(script.EvalSha(ctx, client, nil).Err(), "NOSCRIPT"), true)
	expect(must(script.Run(ctx, client, []string{"big"}, 3).Slice()), []any{int64(300000000), "done"})
}

func scoresKeepTheirValue(client *redis.Client) {
	board := []redis.Z{{Score: 0.1, Member: "low"}, {Score: 7368343767605249, Member: "high"}}
	must(client.ZAdd(ctx, "board", board...).Result())
	expect(must(client.ZRangeWithScores(ctx, "board", 0, -1).Result()), board)
}

func blockedStreamReadersWake(client *redis.Client) {
	arrived := make(chan []redis.XStream)
	go func() {
		arrived <- client.XRead(ctx, &redis.XReadArgs{Streams: []string{"events", "0"}, Block: time.Minute}).Val()
	}()
	id := must(client.XAdd(ctx, &redis.XAddArgs{Stream: "events", Values: []string{"kind", "paid"}}).Result())
	expect((<-arrived)[0].Messages[0].ID, id)
	expect(must(client.XInfoStreamFull(ctx, "events", 10).Result()).LastGeneratedID, id)
}

func passes(name string, test func(*redis.Client), client *redis.Client) (passed bool) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Println("not ok -", name)
			fmt.Fprintln(os.Stderr, cause)
		}
	}()
	test(client)
	fmt.Println("ok -", name)
	return true
}

func main() {
	client := redis.NewClient(&redis.Options{
		Addr: "127.0.0.1:" + os.Getenv("MAIN_PORT"), DB: 4, ReadTimeout: time.Minute,
	})
	status := 0
	for _, test := range []struct {
		name string
		run  func(*redis.Client)
	}{
		{"structs round-trip through hashes", structsRoundTripThroughHashes},
		{"optimistic increments lose nothing", optimisticIncrementsLoseNothing},
		{"scripts load after NOSCRIPT", scriptsLoadAfterNoscript},
		{"scores keep their value", scoresKeepTheirValue},
		{"blocked stream readers wake", blockedStreamReadersWake},
	} {
		if !passes(test.name, test.run, client) {
			status = 1
		}
	}
	os.Exit(status)
}
