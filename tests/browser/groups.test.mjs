// Making and managing a group in the messenger.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { becomes, cast, click, composer, inLog, mutate, profile, read, say, useStage, visit } from "./stage.mjs";

useStage();

const members = (user, id) => async () =>
  (await read(user, id, "members { nodes { role user { name } } }")).members.nodes.map(
    ({ role, user }) => `${user.name} ${role}`,
  );
const press = (page, name) => page.getByRole("button", { name }).click();

/** Bob, who owns the group, has met Akira. */
async function acquainted() {
  const people = await cast();
  await mutate(people.agent, "createGroup", { key: "1", title: "Club", memberIds: [people.bob] });
  return people;
}

test("an owner renames, adds, promotes and removes, and a member can only leave", async (t) => {
  const { alice, bob, group } = await acquainted();
  const page = await visit(await profile(t), bob, { conversation: group });
  const hers = await visit(await profile(t), alice, { conversation: group });
  await click(hers, "Options");
  await hers.getByRole("button", { name: "Leave" }).waitFor();
  assert.equal(await hers.getByRole("button", { name: /Rename|Add|Remove|Make/ }).count(), 0);
  await click(page, "Options");
  await page.getByLabel("Group name").fill("Singers");
  await click(page, "Rename");
  await hers.getByRole("heading", { name: "Singers" }).waitFor();
  await click(page, "Add people");
  await press(page, /^Add .Akira/);
  await press(page, /^Make owner: .Akira/);
  await assertAccessible(page, "the members");
  await press(page, /^Remove .Alice/);
  await becomes(members(bob, group), ["Akira OWNER", "Bob OWNER"]);
  await click(page, "Leave");
  await page.getByText("not available to you").waitFor();
});

test("lines say who joined and who left, where it happened", async (t) => {
  const { alice, bob, agent, group } = await cast();
  const page = await visit(await profile(t), alice, { conversation: group });
  await say(bob, group, "Before");
  await composer(page).fill("@");
  await page.getByRole("option", { name: "Bob" }).waitFor();
  await inLog(page, "Before").waitFor();
  await mutate(bob, "setGroupMember", { conversationId: group, userId: agent, role: "MEMBER" });
  await inLog(page, /Akira. joined/).waitFor();
  await say(agent, group, "Between");
  await mutate(agent, "removeGroupMember", { conversationId: group, userId: agent });
  await inLog(page, /Akira. left/).waitFor();
  assert.match(await page.getByRole("log").textContent(), /Before.*joined.*Between.*left/);
});

test("a member who is added back sees the group again", async (t) => {
  const { alice, bob, group } = await cast();
  const page = await visit(await profile(t), alice, { conversation: group });
  await composer(page).waitFor();
  await mutate(bob, "removeGroupMember", { conversationId: group, userId: alice });
  await page.getByText("not available to you").waitFor();
  await mutate(bob, "setGroupMember", { conversationId: group, userId: alice, role: "MEMBER" });
  await composer(page).waitFor();
});

async function newGroup(t, user, title) {
  const page = await visit(await profile(t), user, { page: "new" });
  for (const name of ["Akira", "Alice"]) await page.getByRole("checkbox", { name }).check();
  await page.getByLabel("Group name").fill(title);
  return page;
}

test("a blank name is not accepted", async (t) => {
  const page = await newGroup(t, (await acquainted()).bob, " 　");
  assert.equal(await page.getByLabel("Group name").evaluate((input) => input.form.checkValidity()), false);
});

test("a refusal says whom it is about, on making a group and on adding to one", async (t) => {
  const { bob, agent, group } = await acquainted();
  await mutate(agent, "setDirectMessagePolicy", { policy: "NOBODY" });
  const page = await newGroup(t, bob, "Picnic");
  await click(page, "Create group");
  await page
    .getByRole("alert")
    .getByText(/Akira.*cannot be written to/)
    .waitFor();
  const other = await visit(page.context(), bob, { conversation: group });
  await click(other, "Options");
  await click(other, "Add people");
  await press(other, /^Add .Akira/);
  await other
    .getByRole("alert")
    .getByText(/Akira.*cannot be written to/)
    .waitFor();
});
