openapi: 3.0.3
info:
  title: git pdca
  version: "1"
  description: |
    The graph's verbs for one repository, as `git pdca serve` offers them on loopback.

    Each answer is the object that the command of the same name prints with `--json`, and its status stands for the exit code.
    The server holds no key. Later releases may add keys to answers; an unknown key in a request is refused.
security:
  - token: []
paths:
  /api/v1/loops:
    get:
      operationId: listLoops
      summary: List every loop and work item, without their evidence.
      responses: &answers
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Stopped"}
  /api/v1/graph:
    get:
      operationId: graphShow
      summary: Give a loop's graph. With no loop in hand, give the PR loop's.
      parameters:
        - {name: loop, in: query, schema: {$ref: "#/components/schemas/LoopID"}}
        - {name: pr, in: query, schema: {$ref: "#/components/schemas/PR"}}
        - {name: prRepo, in: query, schema: {$ref: "#/components/schemas/PRRepo"}}
      responses: *answers
  /api/v1/graph/status:
    post:
      operationId: graphStatus
      summary: Give a loop with the verdict of each node. It changes nothing, and is 200 wherever the loop stands.
      requestBody: &address
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                loop: &loop {$ref: "#/components/schemas/LoopID"}
                pr: &pr {$ref: "#/components/schemas/PR"}
                prRepo: &prRepo {$ref: "#/components/schemas/PRRepo"}
      responses: *answers
  /api/v1/graph/check:
    post:
      operationId: graphCheck
      summary: Give the merge verdict. It changes nothing. Any verdict but a pass is 409, a wait included.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                loop: *loop
                pr: *pr
                prRepo: *prRepo
                recompute: {type: boolean, description: "Ignore forces, and list the nodes that never passed."}
      responses: *answers
  /api/v1/graph/advance:
    post:
      operationId: graphAdvance
      summary: Take every step that needs nobody, gates and bound roles included, and give the next assignment.
      requestBody: *address
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "202": {$ref: "#/components/responses/Waiting"}
        default: {$ref: "#/components/responses/Stopped"}
  /api/v1/graph/complete:
    post:
      operationId: graphComplete
      summary: Claim a node, then advance. It is 200 if the loop got past the node.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                loop: *loop
                pr: *pr
                prRepo: *prRepo
                node: {type: string, description: The node to claim. The current one by default.}
                answer:
                  description: What the role produced beside commits. An object that fits the assignment's schema, or the text of a file.
                  oneOf: [{type: object}, {type: string}]
      responses: *answers
  /api/v1/graph/force:
    post:
      operationId: graphForce
      summary: Record a force that `git pdca graph force --sign-only` has signed.
      requestBody: &signed
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [decision]
              properties:
                loop: *loop
                pr: *pr
                prRepo: *prRepo
                decision: {$ref: "#/components/schemas/Decision"}
      responses: *answers
  /api/v1/graph/skip:
    post:
      operationId: graphSkip
      summary: Record a skip that `git pdca graph skip --sign-only` has signed.
      requestBody: *signed
      responses: *answers
  /api/v1/assignments:
    get:
      operationId: assignments
      summary: Listen for assignments.
      description: |
        When a request to this server leaves a loop at a node that an agent must do, every listener gets one event named `assignment`,
        whose data is a Loop. If nobody listens, the delivery fails, and the next `advance` sends it again.
      responses:
        "200":
          description: Server-sent events.
          content:
            text/event-stream:
              schema: {type: string}
        default: {$ref: "#/components/responses/Stopped"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The token that serve printed when it started.}
  responses:
    Done:
      description: The command's exit code 0.
      content: &result
        application/json:
          schema: {$ref: "#/components/schemas/Result"}
    Waiting:
      description: The loop waits for a person or a manual role (exit code 8).
      content: *result
    Stopped:
      description: |
        400 a bad request (exit code 2); 401 no valid token; 403 a foreign Host or Origin; 404 no such loop or path;
        409 held or refused (exit code 1); 500 infrastructure failed (exit code 3).
      content: *result
  schemas:
    LoopID:
      type: string
      description: A loop or a work item. With neither this nor pr, the loop of the branch that is checked out.
    PR:
      type: integer
      nullable: true
      minimum: 1
      description: The loop of this pull request. A loop beside it must be that loop, or its work item.
    PRRepo:
      type: string
      nullable: true
      description: The OWNER/REPO that pr is in. Origin by default.
    Decision:
      type: object
      description: A decision record, as schemas/decision.schema.json defines it. It names the loop if the request does not.
      required: [kind, loop, signature]
      properties:
        kind: {type: string}
        loop: {type: string}
        signature: {type: string}
    Result:
      type: object
      description: schemas/output.schema.json defines it in full.
      required: [outcome, reason, loops]
      properties:
        outcome: {type: string, enum: [ok, held, failed-infra]}
        reason: {type: string}
        loops:
          type: array
          items: {$ref: "#/components/schemas/Loop"}
        nodes:
          description: From graphStatus.
          type: array
          items:
            type: object
            required: [node, status, skipped, reason]
            properties:
              node: {type: string}
              status: {$ref: "#/components/schemas/Status"}
              skipped: {type: boolean}
              reason: {type: string}
        graph:
          description: From graphShow.
          type: object
          required: [name, start, nodes, edges]
        mermaid: {type: string}
        delivery:
          description: What became of an assignment, if there was one to send.
          type: object
          required: [event, loop, node]
          properties:
            event: {type: string, enum: [graph.assignment_delivered, graph.assignment_failed]}
            loop: {type: string}
            node: {type: string}
            error: {type: string}
    Status:
      type: string
      enum: [pass, owed, waiting, held, failed]
    Loop:
      type: object
      required: [id, graph, state, node, status, forced, open_findings, next]
      properties:
        id: {type: string}
        graph: {type: string, enum: [pdlc-pr-loop, pdlc-work-item-loop]}
        state:
          type: string
          enum: [UNPLANNED, RESOLVED, PLANNED, BUILT, CHECKED, AWAITING_SIGNOFF, ITERATE_DO, ITERATE_PLAN, DISCONTINUED, COMPLETE]
        node: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        forced: {type: boolean}
        open_findings: {type: integer}
        next:
          type: object
          required: [actor, assignment, command]
          properties:
            actor: {type: string, enum: ["", human, agent, driver]}
            assignment: {type: string}
            command: {type: string}
