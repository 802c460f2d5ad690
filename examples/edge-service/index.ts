// The Worker: it checks the caller's token and hands the request to that user's Durable Object.
import { jwtVerify } from "jose";
import { KedgeError } from "kedge";
import { type Env, failure, secret } from "./http.js";

export { UserMemory } from "./user-memory.js";

async function userOf(request: Request, env: Env): Promise<string> {
  const key = secret(env, "JWT_SECRET");
  const token = request.headers.get("authorization")?.match(/^Bearer (.+)$/i)?.[1] ?? "";
  const verified = await jwtVerify(token, key, { algorithms: ["HS256"], requiredClaims: ["exp"] }).catch(() => {});
  const user = verified?.payload.sub;
  if (typeof user === "string" && user) return user;
  throw new KedgeError("unauthorized", "Send an unexpired HS256 token with `sub` and `exp`, as a bearer token");
}

export default {
  fetch: (request: Request, env: Env): Promise<Response> =>
    userOf(request, env).then((user) => env.USERS.getByName(user).fetch(request), failure),
};
