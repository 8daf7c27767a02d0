// BullMQ against the server on MAIN_PORT. Prints a TAP line for each test.
import assert from 'node:assert/strict';
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';

const connection = { host: '127.0.0.1', port: Number(process.env.MAIN_PORT), db: 5 };
const patience = 60_000;

/** Runs `body` with a queue, a function that awaits a job's result, and one that starts the worker. */
async function withQueue(name, processor, body) {
  const queue = new Queue(name, { connection });
  const events = new QueueEvents(name, { connection, lastEventId: '0-0' });
  const worker = new Worker(name, processor, { connection, autorun: false });
  try {
    await Promise.all([queue, events, worker].map((part) => part.waitUntilReady()));
    await body(queue, (job) => job.waitUntilFinished(events, patience), () => void worker.run());
  } finally {
    for (const part of [worker, events, queue]) await part.close();
  }
}

const tests = {
  async 'jobs run in order of priority'() {
    const seen = [];
    await withQueue('mail', async (job) => seen.push(job.data.to), async (queue, finished, start) => {
      const jobs = await queue.addBulk(
        [['last', 9], ['梅', 1], ['middle', 5]].map(([to, priority]) => ({ name: 'send', data: { to }, opts: { priority } })),
      );
      start();
      await Promise.all(jobs.map(finished));
      assert.deepEqual(seen, ['梅', 'middle', 'last']);
      assert.equal(await queue.getCompletedCount(), 3);
      assert.equal((await queue.getWorkers()).length, 1);
    });
  },

  async 'delayed jobs wait for their time'() {
    await withQueue('reminders', async () => Date.now(), async (queue, finished, start) => {
      start();
      await queue.add('tomorrow', {}, { delay: 86_400_000 });
      const soon = await queue.add('soon', {}, { delay: 200 });
      assert.ok((await finished(soon)) >= soon.timestamp + 200);
      assert.deepEqual((await queue.getDelayed()).map((job) => job.name), ['tomorrow']);
    });
  },

  async 'failed jobs are retried with back-off'() {
    const succeedThirdTime = async (job) => {
      if (job.attemptsMade < 2) throw new Error('gateway/timeout');
      return job.attemptsMade;
    };
    await withQueue('payments', succeedThirdTime, async (queue, finished, start) => {
      start();
      assert.equal(await finished(await queue.add('pay', {}, { attempts: 3, backoff: 20 })), 2);
      await assert.rejects(finished(await queue.add('pay', {}, { attempts: 2 })), /gateway\/timeout/);
    });
  },

  async 'a parent gets the results of its children'() {
    const sum = async (job) => job.data.amount ?? Object.values(await job.getChildrenValues()).reduce((a, b) => a + b);
    await withQueue('invoices', sum, async (queue, finished, start) => {
      const flows = new FlowProducer({ connection });
      const children = [1.5, 40.5].map((amount) => ({ name: 'line', queueName: queue.name, data: { amount } }));
      const { job } = await flows.add({ name: 'total', queueName: queue.name, data: {}, children });
      start();
      assert.equal(await finished(job).finally(() => flows.close()), 42);
    });
  },
};

for (const [name, test] of Object.entries(tests)) {
  try {
    await test();
    console.log(`ok - ${name}`);
  } catch (error) {
    process.exitCode = 1;
    console.log(`not ok - ${name}`);
    console.error(error);
  }
}
