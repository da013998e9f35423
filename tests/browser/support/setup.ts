import { afterAll } from "vitest";
import { runCleanups } from "./cleanup";

afterAll(runCleanups);
