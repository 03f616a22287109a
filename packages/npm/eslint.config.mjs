import js from "@eslint/js";
import { defineConfig } from "eslint/config";

// tsc knows the globals, and finds undefined names.
export default defineConfig(js.configs.recommended, { rules: { "no-undef": "off" } });
