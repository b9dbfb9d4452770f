"""A job that is stopped or killed, and started again, ends as one that ran through."""

import random
import shutil
import signal
import subprocess
import time

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scenes import SceneTest


class Signals(SceneTest):
    def setUp(self):
        super().setUp()
        self.play("job")
        self.unbroken = self.expected("observed", [1])
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def job_at(self, step):
        """A job that has done the tasks of that step or a later one, and waits."""
        pipe = subprocess.PIPE
        job = self.enterContext(subprocess.Popen(self.command("job"), stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0))
        while int(job.stdout.readline()) < step:
            job.stdin.write(b"\n")
        return job

    def check_finish(self):
        log = self.play("job")
        self.assertRegex(log, r"\Aresumed at step \d+\nfinished at step 40 after .* MLUPS\n\Z")
        assert_array_equal(self.expected("observed", [1]), self.unbroken)
        assert_allclose(self.frames(), np.arange(11) * 0.4)
        self.assertEqual(list(self.folder.glob("*.part")), [])

    def test_sigterm(self):
        job = self.job_at(1)
        job.terminate()
        self.assertIn(b"saved and stopped by SIGTERM at step 1 ", job.communicate()[1])
        self.assertEqual(job.returncode, 0)
        self.check_finish()

    def test_kills_while_saving(self):
        delays = random.Random(1)
        for step in (10, 10, 15, 15, 20, 20, 25, 25):
            job = self.job_at(step)
            job.stdin.write(b"\n")
            time.sleep(delays.uniform(0, 0.01))
            job.kill()
            self.assertEqual(job.wait(), -signal.SIGKILL)
            self.assertGreater(len(self.frames()), 2)
        self.check_finish()
